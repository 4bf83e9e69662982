/*
description = "A branch since it parted from its base: commits, changed symbols, what breaks, the folders affected and the tests to run."
effect = "pull_request"
arguments = [
    { name = "base", description = "The branch that it will be merged into, instead of the default branch." },
    { name = "target", default = "HEAD", description = "The branch, tag or commit to describe." },
    { name = "depth", default = 3 },
    { name = "limit", default = 200 },
]
sections = [
    { from = "summary", line = "{commits commit} since {_base}: {symbols symbol} changed in {files file}", keep = true },
    { from = "history", line = "{_commit} {subject}", share = 0.15 },
    { from = "breaking", line = "{_label} {base_qualified_name} {path}: {detail}[; not updated: {_uses}][; perhaps: {_guesses}]", share = 0.25 },
    { headings = ["{path}", "{change}"], line = "{_name}[{_parameters}][ {_line}][ (was {_from})]", inline = true, share = 0.3 },
    { from = "modules", headings = ["dependents in"], line = "{module} {dependents}", inline = true, share = 0.1 },
    { from = "tests", headings = ["test {path}"], line = "[{_name} ]({reason})", inline = true, share = 0.2 },
    { from = "test_commands", line = "run: {command}", keep = true },
]
*/
-- include: parts/changed_symbols
-- include: parts/breaks

-- statement: seeds
SELECT id FROM change_seeds

-- include: parts/test_section

-- statement: start
SELECT commit FROM base.commits(NULL, 1)

-- statement: history
SELECT commit, date, author, subject, left(commit, 10) AS _commit
FROM commits((SELECT commit FROM start) || '..' || $target) ORDER BY position

-- statement: rows
SELECT * FROM changed_symbols

-- statement: breaking
SELECT severity, problem, detail, path, name, start_line, end_line, base_qualified_name,
       uses_not_updated, perhaps, _guesses, _label,
       first_few(places, 5) AS _uses
FROM reported_breaks
ORDER BY severity, uses_not_updated = 0, path, start_line

-- statement: modules
SELECT coalesce(nullif(regexp_replace(path, '/?[^/]*$', ''), ''), '.') AS module, count(*) AS dependents
FROM dependents WHERE is_certain GROUP BY 1 ORDER BY dependents DESC, module

-- statement: summary
SELECT commit AS merge_base, left(commit, 10) AS _base, (SELECT count(*) FROM history) AS commits,
       (SELECT count(*) FROM changed_symbols) AS symbols, (SELECT count(*) FROM changed_files()) AS files
FROM start

/*
description = "For some changed files: their symbols, what depends on them, and the tests that reach them."
arguments = [
    { name = "paths", type = "paths", required = true, description = "The changed files, folders or globs." },
    { name = "depth", default = 2 },
    { name = "limit", default = 200 },
]
empty = "no symbols"
sections = [
    { headings = ["{path}"], line = "{qualified_name} {start_line}-{end_line}", inline = true, share = 0.35 },
    { from = "users", headings = ["used by {path}"], line = "[{is_guess}? ]{_name} {line}[ ({_depth} hops)]", inline = true, share = 0.35 },
    { from = "tests", headings = ["test {path}"], line = "[{_name} ]({reason})", inline = true },
    { from = "test_commands", line = "run: {command}", keep = true },
]
*/
-- statement: chosen_files
SELECT path FROM files WHERE cardinality($paths) > 0 AND in_paths(path, $paths, NULL)

-- statement: errors unless chosen_files
SELECT 'no indexed file matches `paths`; `files` lists them'

-- statement: seeds
SELECT id, path, name, qualified_name, kind, start_line, end_line
FROM lookup('symbols', 'path', 'chosen_files')

-- include: parts/tests

-- statement: rows
SELECT path, name, qualified_name, kind, start_line, end_line FROM seeds
WHERE kind NOT IN ('file', 'impl', 'field', 'variant') ORDER BY path, start_line

-- statement: users
SELECT path, name, qualified_name, start_line, end_line, line, depth, NOT is_certain AS is_guess,
       CASE kind WHEN 'file' THEN '(top level)' ELSE qualified_name END AS _name, nullif(depth, 1) AS _depth
FROM dependents ORDER BY is_guess, depth, path, line

-- include: parts/test_section

//! Answers one client's requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use codelake_query::lock;
use codelake_tools::{Answer, Arguments, Caller, Toolbox};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ResourceContents, ServerCapabilities, ServerConfig,
    SubscriptionFilter,
};
use rmcp::model::{
    GetPromptRequestParams, GetPromptResponse, ListPromptsResult, ListResourceTemplatesResult,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{broadcast, oneshot};

use crate::{prompts, resources};

/// It says once what the shared arguments mean, so that no tool's schema has to.
const INSTRUCTIONS: &str = "Use it before grep or \
    reading files: `context` for a task, `search` for a name or text, `body` for source, `callers` \
    and `impact` before a change. `symbol` is a name, Type::name, path:name or path:line. `path` and \
    `exclude` are files, folders or globs. `budget` is tokens (2000); `offset` continues a cut answer; \
    `ref` reads a branch or commit; `project` reads another indexed project. `?` marks a guess.";

/// The client that only checks the server. No model reads the schemas that it lists.
pub const DOCTOR: &str = "codelake doctor";

pub struct Handler {
    toolbox: Toolbox,
    caller: Caller,
    /// Tells subscriptions that the list of tools has changed.
    list_changes: broadcast::Sender<()>,
    /// How many bytes of schemas the ledger has charged to this client.
    charged: AtomicUsize,
}

impl Handler {
    pub fn new(toolbox: Toolbox, caller: Caller) -> Self {
        Self {
            toolbox,
            caller,
            list_changes: broadcast::channel(1).0,
            charged: AtomicUsize::new(0),
        }
    }

    /// Returns work for an idle moment. What makes it fail, the first real call reports.
    pub(crate) fn warm_up(&self) -> impl FnOnce() + Send + use<> {
        let (toolbox, caller) = (self.toolbox.clone(), self.caller.clone());
        move || _ = toolbox.warm_up(&caller)
    }

    /// Over HTTP, each request has a caller of its own, with its token's scope.
    fn caller(&self, context: &RequestContext<RoleServer>) -> Caller {
        let request = context.extensions.get::<axum::http::request::Parts>();
        request.and_then(|request| request.extensions.get()).unwrap_or(&self.caller).clone()
    }

    /// Whether the name is surely no tool's, rather than that of one that fails to load.
    fn is_unknown(&self, name: &str) -> bool {
        let toolbox = lock(&self.caller.switched).clone().unwrap_or_else(|| self.toolbox.clone());
        toolbox.all_tools().is_ok_and(|all| all.names().all(|(known, _)| known != name))
    }

    /// Runs a tool on a thread of its own, so that a panic costs one request.
    async fn answer(
        &self,
        name: String,
        arguments: Arguments,
        context: &RequestContext<RoleServer>,
    ) -> Result<String, String> {
        let (toolbox, mut caller) = (self.toolbox.clone(), self.caller(context));
        if caller.access.is_none() {
            caller.limits.cancelled = Arc::default();
        }
        let cancelled = caller.limits.cancelled.clone();
        let (reply, answer) = oneshot::channel();
        let work = tokio::task::spawn_blocking(move || {
            let deliver = |text| drop(reply.send(text));
            toolbox.call_and_record(&name, arguments, &caller, Answer::text, deliver);
        });
        match context.ct.run_until_cancelled(answer).await {
            Some(Ok(answer)) => answer.map_err(|error| format!("{:.4000}", format!("{error:#}"))),
            Some(Err(_)) => {
                let panic = work.await.err().map(|it| it.to_string()).unwrap_or_default();
                Err(format!("this is a fault in codelake, please report it: {panic}"))
            }
            None => {
                cancelled.store(true, Ordering::Relaxed);
                Err("the call was cancelled".to_owned())
            }
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let builder = ServerCapabilities::builder();
        let mut capabilities = builder.enable_prompts().enable_tools().enable_resources().build();
        // A service remembers nothing of a client, so its list never changes.
        if let Some(tools) = &mut capabilities.tools {
            tools.list_changed = Some(self.caller.access.is_none());
        }
        let root = self.toolbox.project().root().display();
        let instructions = match self.caller.access {
            Some(_) => format!(
                "Code graphs of the published `repositories`, which `project` chooses from. {INSTRUCTIONS}"
            ),
            None => format!(
                "A code graph of this project, always up to date. {INSTRUCTIONS} Project: {root}"
            ),
        };
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("codelake", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut tools = self.toolbox.listed(&self.caller);
        // A team's file can have any name, and clients refuse a whole list for one bad name.
        tools.retain(|tool| is_valid_name(&tool.name));
        let definitions: serde_json::Value =
            tools.iter().map(|tool| tool.mcp_definition()).collect();
        let bytes = INSTRUCTIONS.len() + definitions.to_string().len();
        let added = bytes.saturating_sub(self.charged.fetch_max(bytes, Ordering::Relaxed));
        let is_check = context.client_info().is_some_and(|client| client.name == DOCTOR);
        if added > 0 && !is_check && self.caller.access.is_none() {
            let toolbox = self.toolbox.clone();
            tokio::task::spawn_blocking(move || toolbox.record_listing(added));
        }
        Ok(ListToolsResult::with_all_items(serde_json::from_value(definitions).map_err(internal)?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let areas = || lock(&self.caller.areas).len();
        let before = areas();
        let arguments = request.arguments.unwrap_or_default();
        let answer = self.answer(request.name.to_string(), arguments, &context).await;
        // A client without the handshake hears of a change only through its subscriptions.
        if areas() != before {
            match context.protocol_version().is_none_or(|version| version.has_initialize()) {
                true => _ = context.peer.notify_tool_list_changed().await,
                false => _ = self.list_changes.send(()),
            }
        }
        Ok(CallToolResponse::Complete(match answer {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) if self.is_unknown(&request.name) => {
                return Err(ErrorData::invalid_params(text, None));
            }
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        }))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let offered = resources::definitions(|tool| self.toolbox.offers(tool, &self.caller));
        let definitions = serde_json::from_value(offered);
        Ok(ListResourcesResult::with_all_items(definitions.map_err(internal)?))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let offered = resources::templates(|tool| self.toolbox.offers(tool, &self.caller));
        let templates = serde_json::from_value(offered);
        Ok(ListResourceTemplatesResult::with_all_items(templates.map_err(internal)?))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let missing =
            || ErrorData::resource_not_found(format!("there is no {}", request.uri), None);
        let call = resources::call_for(&request.uri);
        let (tool, arguments) =
            call.filter(|(tool, _)| self.toolbox.offers(tool, &self.caller)).ok_or_else(missing)?;
        let text = self.answer(tool.to_owned(), arguments, &context).await.map_err(|cause| {
            match resources::is_by_id(tool) {
                true => ErrorData::resource_not_found(cause, None),
                false => internal(cause),
            }
        })?;
        Ok(ReadResourceResponse::Complete(ReadResourceResult::new(vec![ResourceContents::text(
            text,
            request.uri,
        )])))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let definitions = serde_json::from_value(prompts::definitions());
        Ok(ListPromptsResult::with_all_items(definitions.map_err(internal)?))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompt = prompts::get(&request.name, &request.arguments.unwrap_or_default().into());
        let missing = || ErrorData::invalid_params("the prompts are `review` and `audit`", None);
        let prompt = serde_json::from_value(prompt.ok_or_else(missing)?);
        Ok(GetPromptResponse::Complete(prompt.map_err(internal)?))
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = SubscriptionFilter::new();
        accepted.tools_list_changed = Some(true);
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.list_changes.subscribe();
        loop {
            tokio::select! {
                () = context.cancelled() => return Ok(()),
                _ = changes.recv() => drop(context.sink().notify_tool_list_changed().await),
            }
        }
    }
}

fn is_valid_name(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'))
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

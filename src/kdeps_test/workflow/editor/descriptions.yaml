# What an editor shows for a key, by the section that it stands in. A key without an entry is still offered.
# A v3 chat's fields are listed under their flat names.
resource:
  apiVersion: The version of the file format.
  kind: Optional for a resource.
  actionId: The id by which `requires`, `targetActionId` and `get()` name this resource.
  name: A name for people.
  description: What the resource is for.
  requires: The ids of the resources that must run first.
  items: Run once for each entry. An entry is text; an expression that gives a list is spliced in.
  category: A label for grouping resources.
  validations: Conditions that decide whether the resource runs, is skipped, or fails the request.
  loop: Repeat the resource.
  onError: What to do when the resource fails.
  before: 'Steps to run before the action: expressions or inline actions.'
  after: 'Steps to run after the action: expressions or inline actions.'
  apiResponse: The answer to the request, when this resource is the target.
  component: Call a component.
  agent: Call another agent of an agency.
  exec: Run a command.
  python: Run Python.
  httpClient: Send an HTTP request.
  sql: Query a database.
  chat: Ask a language model.
  file: Read or change files.
  git: Run a git operation.
  searchLocal: Search the files of a folder.
  embedding: Store or search texts in a local database.
  scraper: Fetch a page's text.
  loader: Load documents.
  flow: When and how often the resource runs, and what happens if it fails.
validations:
  methods: Skip the resource for any other method.
  routes: Skip the resource for any other path.
  headers: The only headers that `get()` may read. They are not required.
  params: The only request fields that `get()` may read. They are not required.
  skip: Conditions; the first that is true skips the resource.
  check: Conditions; the first that is false fails the request.
  error: The answer to a false `check`.
  required: Request fields that must be present and not empty.
  rules: Rules for request fields.
  fields: Rules by field name; they replace `rules`.
  properties: Rules by field name; they replace `fields` and `rules`.
  expr: Conditions that must all hold, or the answer is 400.
error:
  code: The HTTP status.
  message: The error's message; it may hold `{{ }}`.
rule:
  type: The type that the field must have. Without one, the rule checks nothing.
  minLength: The fewest bytes of text.
  maxLength: The most bytes of text.
  pattern: An RE2 expression that must match somewhere in the text.
  min: The lowest number.
  max: The highest number.
  minimum: The lowest number; it beats `min`.
  maximum: The highest number; it beats `max`.
  minItems: The fewest items of a list.
  maxItems: The most items of a list.
  enum: The texts that are allowed.
  message: Replaces the stock message.
  field: The request field that the rule is for.
loop:
  while: The condition that is tested before each round.
  maxIterations: The most rounds; 1000 by default.
  every: 'The wait between rounds: digits and ms, s, m or h.'
  at: The times at which rounds start.
onError:
  action: Go on with a fallback, fail the request, or try again.
  maxRetries: The number of attempts in all, from 1 to 10.
  retryDelay: 'The wait between attempts: digits and ms, s or m.'
  fallback: The output to go on with.
  expr: Expressions to run after the last attempt.
  when: Retry only if one of these conditions holds.
apiResponse:
  success: True or false. An expression is accepted only in an inline resource.
  response: The answer's `data`. Its strings are evaluated at any depth.
  headers: Response headers, which kdeps v2.15 drops.
  statusCode: kdeps never reads this.
  model: A model name for the answer's `meta`.
  backend: A backend name for the answer's `meta`.
  meta: Further fields of the answer's `meta`. They count only if there are `headers`.
component:
  name: The component's `metadata.name`.
  version: The version that it must have, in quotes.
  with: Its inputs.
agent:
  name: The agent's name.
  params: What to send it.
exec:
  command: A shell line, or the program when there are `args`.
  args: Arguments, passed without a shell.
  timeout: A duration in quotes or with a unit, such as 30s.
  workingDir: Where it runs.
  env: Variables to add.
python:
  script: The code.
  scriptFile: A file to run in place of `script`.
  args: The script's arguments.
  timeout: A duration in quotes or with a unit, such as 30s.
  venvName: The name of its virtual environment.
httpClient:
  method: An upper-case method.
  url: Where to send it.
  headers: Request headers.
  data: The body, sent as JSON or as a form.
  accountName: An account in kdeps' config file.
  connectionName: The connection in kdeps' config file that holds the credentials.
  timeout: A duration in quotes or with a unit, such as 30s.
  retry: '`maxAttempts`, `backoff`, `maxBackoff` and `retryOn`.'
sql:
  connectionName: A connection in kdeps' config file.
  query: The statement.
  params: Values for its placeholders.
  transaction: Run `queries` as one transaction.
  queries: The statements of a transaction.
  format: How the rows are given.
  maxRows: Further rows are cut off.
  timeout: A duration in quotes or with a unit, such as 30s.
chat:
  model: The model's name.
  role: The prompt's role; user by default.
  prompt: The question; it may hold `{{ }}`.
  messages: An expression, as text, that gives the earlier messages.
  contextLength: The context size in tokens.
  scenario: Fixed messages around the prompt.
  files: Images to attach.
  tools: Resources that the model may call.
  componentTools: Components that the model may call.
  toolChoice: Whether and which tool must be called.
  maxToolRounds: The most rounds of tool calls.
  jsonResponse: Ask for a JSON object, and decode it.
  jsonResponseKeys: The keys to keep of that object.
  jsonSchema: A schema for that object.
  outputParser: How to parse the reply.
  streaming: Ask for a streamed reply.
  timeout: A duration in quotes or with a unit, such as 30s.
  temperature: Randomness, from 0 to 2.
  topP: The share of probability to sample from, from 0 to 1.
  topK: How many tokens to sample from.
  seed: A seed for sampling.
  maxTokens: The most tokens of the reply.
  minLength: The reply's least length.
  maxLength: The reply's greatest length.
  stopWords: Texts that end the reply.
  frequencyPenalty: From -2 to 2; discourages frequent tokens.
  presencePenalty: From -2 to 2; discourages tokens that have appeared.
  repetitionPenalty: Discourages repeats.
  candidateCount: How many replies to generate.
  n: How many replies to generate.
  thinking: Reasoning before the reply.
  chainOfThought: Ask for step-by-step reasoning.
  promptVars: Values for the prompt's placeholders.
  goTemplate: Treat the prompt as a Go template.
  promptCaching: Let the provider cache the prompt.
  useCache: Reuse the reply to an identical request.
  fewShot: Example messages.
  fewShotSelectK: How many examples to pick.
  fewShotMaxTokens: The most tokens of examples.
  fewShotEmbeddingModel: The model that picks examples.
  fewShotEmbeddingBackend: That model's backend.
  retrieverContext: Passages to put before the model.
  retrieverContextTopK: How many passages to keep.
  retrieverContextMaxTokens: The most tokens of passages.
  chunkSize: Split the prompt into pieces of this size.
  chunkOverlap: How much the pieces overlap.
  chunkSplitter: How to split.
  googleCachedContent: 'Google only: cached content to use.'
  googleHarmThreshold: 'Google only: the safety level, from 0 to 4.'
  googleCloudProject: 'Google only: the project.'
  googleCloudLocation: 'Google only: the region.'
  googleCredentialsJSON: 'Google only: credentials as text.'
  googleCredentialsFile: 'Google only: a file of credentials.'
  anthropicExtendedOutput: 'Anthropic only: allow longer replies.'
  anthropicBetaHeaders: 'Anthropic only: beta features to switch on.'
  openAILegacyMaxTokens: 'OpenAI only: use the older name of the token limit.'
  ollamaThink: 'Ollama only: let the model reason.'
  ollamaKeepAlive: 'Ollama only: how long the model stays loaded.'
  ollamaPullModel: 'Ollama only: fetch a missing model.'
  ollamaPullTimeout: 'Ollama only: how long that may take.'
  backend: The model's backend; KDEPS_DEFAULT_BACKEND by default.
  retries: Further attempts after a transient failure; 3 by default.
  judges: Reviews of the answer. A rejection makes the model try again.
  judgePreset: A ready-made set of judges, in place of `judges`.
message:
  role: 'Who speaks: system, user or assistant.'
  prompt: What is said.
  name: The speaker's name.
  cacheControl: Let the provider cache up to here.
thinking:
  mode: How much.
  budgetTokens: The most tokens for it.
  returnOutput: Include it in the output.
  streamThinking: Stream it.
  interleaveThinking: Allow it between tool calls.
workflow:
  apiVersion: The version of the file format.
  kind: What this file is.
  metadata: What the workflow is called, and where a request ends.
  settings: The server and the environment.
  resources: Resources, besides those in the resources/ folder.
  tests: The cases, which run in this order and share one engine.
  deploy: The server, the environment and the limits.
  evals: The cases, which run in this order and share one engine.
  session: 'Where session values are kept: `type`, `path` and `ttl`.'
  repl: The interactive prompt, which cases do not use.
metadata:
  name: The name of the workflow or component.
  description: What it is for.
  version: Its version, in quotes.
  targetActionId: The id of the resource whose output is the answer. A component ignores it.
settings:
  apiServer: The HTTP API that cases are sent to.
  webServer: Static files and proxied apps, which cases cannot reach.
  session: 'Where session values are kept: `type`, `path` and `ttl`.'
  agentSettings: The environment that resources run in.
  input: Where input comes from.
  runtime: The environment that resources run in.
  limits: Limits on each run of the workflow.
  scale: How many instances are deployed. It has no effect on cases.
apiServer:
  hostIp: The address that kdeps listens on.
  portNum: The port, from 1 to 65535, without quotes.
  routes: The paths that run the workflow.
  cors: '`allowOrigins`, `allowMethods`, `allowHeaders` and `allowCredentials`.'
  rateLimit: '`requestsPerMinute` and `burst`, for each client address.'
  trustedProxies: Peers whose forwarding headers count.
  maxBodyBytes: The largest request body.
  maxConcurrent: The most requests at one time.
routes:
  path: A path that starts with `/`; `*` matches a segment.
  methods: The methods that it answers.
  public: True to answer without a token.
agentSettings:
  timezone: The time zone of a built image; a run ignores it.
  pythonVersion: 'The Python version, in quotes: "3.12".'
  pythonPackages: Packages to install.
  requirementsFile: A file of packages to install.
  env: Variables to set unless they exist, as a map.
  offlineMode: True to download no model.
input:
  sources: Any of api and file, and of bot (v2) or interactive (v3).
  bot: The chat platforms of a bot.
  file: The input file.
  listen: Listeners, each one of fifo, file, poll, webhook, websocket and listener.
file:
  path: Its path.
case:
  name: The name in reports.
  timeout: How long the case may take, such as 10s; 30s by default.
  request: What to send.
  assert: What the answer must be. Every key is optional.
  repeat: How many times the case runs; 1 by default.
  threshold: The share of those runs that must pass, from 0 to 1; all by default.
  judges: Reviews of the raw response body, made once the assertions pass.
  judgeModel: The model that applies the judges' criteria.
request:
  method: GET by default; any case.
  path: The path, such as /api/v1/echo.
  query: Query parameters.
  headers: Request headers. The bearer token is added unless a credential is here.
  body: Sent as JSON.
assert:
  status: The HTTP status.
  headers: Text that each header must contain.
  body: Checks on the body.
body:
  contains: Text that the raw body must contain.
  equals: The exact raw body.
  jsonPath: Checks on values in a JSON body.
jsonPath:
  path: '`$` followed by `.key` and `[n]` steps.'
  equals: The value that it must have.
  contains: Text that the value must contain.
  exists: 'Whether the path must resolve: true or false.'
componentFile:
  apiVersion: The version of the file format.
  kind: What this file is.
  metadata: What the component is called.
  interface: What a call takes and gives.
  setup: What happens before the first call.
  teardown: What happens after each call.
  pythonPackages: The older place of `setup.pythonPackages`.
  resources: What a call runs, from top to bottom.
interface:
  inputs: The keys of a caller's `with`.
  output: The call's result, evaluated like a response. Not in kdeps v2.15.
inputs:
  name: Its key.
  type: Its type; kdeps v2.15 has neither array nor object.
  required: Whether every call must give it.
  description: What it is for.
  default: Its value when a call gives none.
setup:
  pythonPackages: Python packages to install.
  osPackages: System packages to install.
  commands: Shell lines to run.
teardown:
  commands: Shell lines to run.
limits:
  timeout: The longest that a run may take, such as 30s.
  concurrency: The most runs at one time; further ones wait.
scale:
  min: The fewest instances.
  max: The most instances.
  idle: How long an idle instance is kept, such as 5m.
  engine: What does the scaling.
judges:
  name: The name in reports.
  criteria: What a model is asked to check, in words.
  graders: Checks that need no model. They run first.
  allowedTools: The chat's tools that the judge may call.
  maxRounds: The most rounds of tool calls.
graders:
  kind: How the text is checked.
  pattern: The text, RE2 expression, JSON or expression to check it against.
judgeModel:
  name: The model's name.
  backend: Its backend; KDEPS_DEFAULT_BACKEND by default.
meta:
  model: A model name for the answer's `meta`.
  backend: A backend name for the answer's `meta`.
chatGroups:
  model: Which model answers, and how it samples.
  context: The prompt, and what is sent with it.
  harness: Added instructions, and the form of the output.
  tools: What the model may call.
  rag: Passages to put before the model.
  guardrails: Judges of the answer.
  loop: kdeps' agent loop, which kdeps-test does not run.

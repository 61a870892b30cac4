// Written by `pathrule install`, which replaces it. `pathrule uninstall` removes it.
//
// Turns OpenCode's callbacks into payloads for the hooks in pathrule.hooks.json, and puts their
// answers in front of the model. The hooks decide everything else.

import { spawn } from "node:child_process"
import { readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"

// A block is a run of sections, some framed by their workspace. No text can hold one of our tags.
const SECTION = /<pathrule-([\w-]+)>\n[^<]*(?:<(?!\/?pathrule-)[^<]*)*<\/pathrule-\1>/
const FRAME = /<pathrule-workspace>\n.*|<\/pathrule-workspace>/
const BLOCK = RegExp(`(?:(?:${SECTION.source}|${FRAME.source})\n?)+`, "g")
const LOADED = /^Instructions from: (.+)$/gm
const UNCHECKED = "Pathrule: this call was not checked against the rules. Keep to them yourself."

const readBeside = (name) => JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"))
const joined = (...texts) => texts.filter(Boolean).join("\n\n")

/** What a hook printed. OpenCode would wait for ever, so the time limit is ours to keep. */
function execute({ command, timeout }, payload) {
  return new Promise((resolve, reject) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], detached: true }
    const child = spawn("/bin/sh", ["-c", command], options)
    const timer = setTimeout(() => {
      reject(new Error(`no answer in ${timeout} s`))
      try {
        process.kill(-child.pid, "SIGKILL")
      } catch {} // it has just ended
    }, timeout * 1000)
    const chunks = []
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.on("error", reject)
    child.on("close", () => {
      clearTimeout(timer)
      resolve(Buffer.concat(chunks).toString("utf8").trim())
    })
    child.stdin.on("error", () => {}) // a hook may end without reading
    child.stdin.end(JSON.stringify(payload))
  })
}

function answerIn(printed) {
  if (!printed.startsWith("{")) return { context: printed }
  const { systemMessage, hookSpecificOutput: own = {} } = JSON.parse(printed)
  const { additionalContext, permissionDecisionReason } = own
  return { context: additionalContext, denial: permissionDecisionReason, notice: systemMessage }
}

/** Of a stored history, what is still sent: from the last summary, or the tail that it kept. */
function liveIn(messages) {
  const summary = messages.findLast(({ info }) => info.summary === true && info.finish && !info.error)
  const request = messages.find(({ info }) => info.id === summary?.info.parentID)
  if (!request) return messages
  const tail = request.parts.find((part) => part.type === "compaction")?.tail_start_id
  return messages.slice(messages.indexOf(messages.find(({ info }) => info.id === tail) ?? request))
}

/** Our blocks in these messages, and the ids of their prompts and calls. */
function presentIn(messages) {
  const present = new Set()
  for (const { info, parts } of messages) {
    if (info.role === "user") present.add(info.id)
    for (const { type, synthetic, text, state, callID } of parts) {
      const isResult = type === "tool" && !state.time?.compacted
      if (isResult) present.add(callID)
      const shown = isResult ? (state.output ?? state.error) : synthetic && text
      for (const block of (shown || "").match(BLOCK) ?? []) present.add(block.trim())
    }
  }
  return present
}

function textPart({ info, parts }, text) {
  const ids = { id: `${parts.at(-1).id}a`, sessionID: info.sessionID, messageID: info.id }
  return { ...ids, type: "text", synthetic: true, text }
}

/** What one model sees: a session, or a subagent's. */
class Context {
  // What the ledger takes the model to have.
  present = new Set()
  // Whether the stored history has to be read to know that.
  isUnknown = true
  hasStarted = false
  isSummarising = false
  // What the person typed, while the prompt that it expands to is on its way.
  command = ""
  // The guard's warning for each call that has no result yet.
  calls = new Map()
  // Text that OpenCode cannot store, by the id of the message or failed call that it follows.
  unstored = new Map()

  constructor(id, root) {
    this.ids = { session_id: root, agent_id: id === root ? "" : id }
  }

  attach(id, text) {
    if (text) this.unstored.set(id, joined(this.unstored.get(id), text))
  }

  withUnstored(messages) {
    return messages.map((message) => {
      const parts = message.parts.map((part) => {
        const text = this.unstored.get(part.id)
        if (!text) return part
        return { ...part, state: { ...part.state, error: joined(part.state.error, text) } }
      })
      const text = this.unstored.get(message.info.id)
      return { ...message, parts: text ? [...parts, textPart(message, text)] : parts }
    })
  }
}

export const Pathrule = async ({ client, directory }) => {
  const contexts = new Map()
  let servers = []

  function tell(message) {
    const body = { service: "pathrule", level: "warn", message }
    client.app.log({ body }).catch(() => {})
    client.tui.showToast({ body: { message, variant: "warning", duration: 10_000 } }).catch(() => {})
  }

  function tellFault(error) {
    tell(`Pathrule: a hook could not finish: ${error?.message ?? error}. Run \`pathrule doctor\`.`)
  }

  /** Whatever a callback throws fails the prompt, or takes the place of a tool's result. */
  const harmless =
    (callback) =>
    (...given) =>
      callback(...given).catch(tellFault)

  async function contextOf(id) {
    if (!contexts.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID
      const root = parent ? (await contextOf(parent)).ids.session_id : id
      if (!contexts.has(id)) contexts.set(id, new Context(id, root))
    }
    return contexts.get(id)
  }

  async function ask(context, event, fields) {
    const payload = { client: "opencode", hook_event_name: event, cwd: directory, servers }
    try {
      const groups = readBeside("pathrule.hooks.json").hooks[event]
      const group = groups.find(({ matcher }) => RegExp(matcher ?? "").test(fields.tool_name))
      if (!group) return {}
      const answer = answerIn(await execute(group.hooks[0], { ...payload, ...context.ids, ...fields }))
      if (answer.notice) tell(answer.notice)
      return answer
    } catch (error) {
      tellFault(error)
      return event === "PreToolUse" ? { context: UNCHECKED } : {}
    }
  }

  async function deliver(context, event, fields) {
    const block = (await ask(context, event, fields)).context?.trim()
    for (const mark of [block, fields.step]) if (mark) context.present.add(mark)
    return block
  }

  async function afterCall(context, event, fields) {
    const warning = context.calls.get(fields.step)
    context.calls.delete(fields.step)
    return joined(await deliver(context, event, fields), warning)
  }

  async function onPrompt({ sessionID: id }, { message, parts }) {
    if (!parts.length) return
    const context = await contextOf(id)
    const { command } = context
    context.command = ""
    if (context.isUnknown) {
      const stored = (await client.session.messages({ path: { id } })).data ?? []
      context.present = presentIn(context.withUnstored(liveIn(stored)))
      context.isUnknown = false
    }
    const texts = parts.filter((part) => part.type === "text")
    const typed = texts.filter((part) => !part.synthetic).map((part) => part.text)
    const files = parts.filter((part) => part.url?.startsWith("file:"))
    const text = [...typed, ...files.map(({ url }) => `\`${fileURLToPath(url)}\``)].join("\n")
    const asked = command ? { prompt: command, expansion: text } : { prompt: text }
    const attached = joined(...texts.filter((part) => part.synthetic).map((part) => part.text))
    const loaded = [...attached.matchAll(LOADED)].map((found) => found[1])
    const add = async (event, fields) => {
      const block = await deliver(context, event, { ...fields, present: [...context.present] })
      if (block) parts.push(textPart({ info: message, parts }, block))
    }
    if (!context.hasStarted) {
      context.hasStarted = true
      const source = context.present.size ? "resume" : "startup"
      await add(context.ids.agent_id ? "SubagentStart" : "SessionStart", { source })
    }
    await add("UserPromptSubmit", { ...asked, loaded, step: message.id })
  }

  async function beforeTool({ tool, sessionID, callID }, { args }) {
    const context = await contextOf(sessionID)
    const answer = await ask(context, "PreToolUse", { tool_name: tool, tool_input: args })
    if (!answer.denial) context.calls.set(callID, answer.context)
    return answer.denial
  }

  async function afterTool({ tool, sessionID, callID, args }, result) {
    // A subagent that a command starts has no result when it fails.
    if (!result) return
    const text = await afterCall(await contextOf(sessionID), "PostToolUse", {
      step: callID,
      tool_name: tool,
      tool_input: args,
      tool_response: tool === "bash" ? result.output : "",
      loaded: tool === "read" ? result.metadata?.loaded : [],
    })
    if (!text) return
    // An MCP tool's result is cut to size after this, from the end.
    if (Array.isArray(result.content)) result.content.unshift({ type: "text", text })
    else result.output = joined(result.output, text)
  }

  /** No callback follows a failed call or a compaction, but each request shows them. */
  async function beforeRequest(_input, { messages }) {
    // The messages that go into a summary are only some of the context, and may be none.
    if (!messages.length) return contexts.forEach((context) => (context.isSummarising = false))
    const context = await contextOf(messages[0].info.sessionID)
    if (context.isSummarising) return void (context.isSummarising = false)
    const present = presentIn(context.withUnstored(messages))
    const hasLost = [...context.present].some((mark) => !present.has(mark))
    context.present = present
    context.isUnknown = false
    const last = messages.findLast(({ info, parts }) => info.role === "user" && parts.length)
    if (hasLost && last) {
      const fields = { source: "compact", present: [...present] }
      context.attach(last.info.id, await deliver(context, "SessionStart", fields))
    }
    for (const { id, tool, callID, state } of messages.flatMap(({ parts }) => parts)) {
      if (state?.status !== "error" || state.metadata?.interrupted) continue
      if (!context.calls.has(callID)) continue
      const fields = { step: callID, tool_name: tool, tool_input: state.input }
      context.attach(id, await afterCall(context, "PostToolUseFailure", fields))
    }
    context.withUnstored(messages).forEach((message, at) => (messages[at] = message))
  }

  return {
    config: harmless(async (config) => {
      config.mcp ??= {}
      servers = Object.keys(config.mcp).map((name) => name.replace(/[^\w-]/g, "_"))
      const { command, args } = readBeside("pathrule.mcp.json").servers.pathrule
      config.mcp.pathrule ??= { type: "local", command: [command, ...args] }
    }),
    event: harmless(async ({ event: { type, properties } }) => {
      const context = contexts.get(properties?.sessionID)
      if (context && ["message.removed", "session.compacted"].includes(type)) context.isUnknown = true
      if (type === "session.deleted") contexts.delete(properties.info.id)
    }),
    "shell.env": harmless(async ({ sessionID }, { env }) => {
      if (sessionID) env.PATHRULE_OPENCODE_SESSION = (await contextOf(sessionID)).ids.session_id
    }),
    "command.execute.before": harmless(async ({ sessionID, command, arguments: given }) => {
      const context = await contextOf(sessionID)
      context.command = `/${command} ${given}`
    }),
    "chat.message": harmless(onPrompt),
    "tool.execute.before": async (input, output) => {
      const denial = await harmless(beforeTool)(input, output)
      if (denial) throw new Error(denial)
    },
    "tool.execute.after": harmless(afterTool),
    "experimental.session.compacting": harmless(async ({ sessionID }) => {
      const context = await contextOf(sessionID)
      context.isSummarising = true
    }),
    "experimental.chat.messages.transform": harmless(beforeRequest),
  }
}

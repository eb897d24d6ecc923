// Package replay says what the guard would have answered to the calls in an
// OpenClaw trajectory. [Run] reads one as a stream, and hands each call, once, to
// the engine.
//
// A trajectory is JSON Lines of the schema "openclaw-trajectory", version 1. It
// tells of one call in up to four ways: in the model's message, in a tool.call event
// of the transcript and one of the runtime, and in each later snapshot of the messages.
//
// # What it reads
//
//   - An export's folder or its events.jsonl. An export spells the folder in which it was made as
//     $WORKSPACE_DIR, which is found from where the export lies. For one that was moved or piped,
//     it is --workspace, or else the current folder.
//   - A runtime trace of an older OpenClaw (*.trajectory.jsonl), from its tool.call events and the
//     messages in model.completed and prompt.submitted.
//   - A session's transcript (sessions/ID.jsonl in older releases).
//
// # How calls are judged
//
//   - A tool_call is listed as the call that it wraps. Calls that failed are judged too, including
//     those that OpenClaw refused before any hook saw them.
//   - Nothing is confined, so there is no question about a skill's code. A published skill is held
//     to its manifest, and its installed files are not compared.
//   - The sender is the one that the transcript names, or the scheduler for cron and heartbeat
//     runs. Under `openclaw agent --local`, every question would have been a denial.
//   - A skill given with --skill counts as agreed to, stands in for the installed one with its id,
//     and cannot be released. Its closed list binds in every turn.
//   - SERVER__TOOL and mcp__SERVER__TOOL are MCP calls. They are judged as the proxy would, and by
//     OpenClaw's name too: a grant under either name counts, and a block under either holds. With
//     --server Mail, names such as Mail_send, Mail.send and workspace_Mail_send are that server's.
//
// # Incomplete records
//
//   - A call with a masked secret, or with a file's content or a message cut short, is judged as
//     recorded and marked redacted. OpenClaw drops some secret parameters without a trace.
//   - The calls of a masked Code Mode script are judged, but a skill that it loaded is not seen.
//   - A call is unknown if any other parameter was cut, or if it is a script that appears only in
//     a snapshot, which omits the script's calls.
//   - A gap is a line that is torn or is no event. It is also a cut snapshot or a run with no end,
//     if the session has no other record of its calls.
//
// # Cost
//
// Memory grows with the longest line and the number of calls. On two shared AMD EPYC cores,
// `clawguard replay FILE` took 5.9 s of CPU and 60 MB for a real export repeated to 200 MB (11,037
// calls), and 12 s and 75 MB for 200 MB of nothing but pipelines (187,124 calls).
package replay

"""Runs the real Claude Code client against a scripted model, so that no account or key is needed.

    scripted_claude.py SCENARIO.json --claude BINARY --home HOME --project PROJECT --ledger FILE [-- client flags]

The client, its tools, its hooks and its transcript are real. scripted_model.py describes a scenario. In it, "$PROJECT"
and "$HOME" are replaced, and "env" adds variables. Otherwise the client gets an empty environment, and a network
namespace with nothing but loopback, so it reaches the scripted model and nothing else (Linux).
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from scripted_model import Script, serve

ALLOWED_TOOLS = "Bash Read Write Edit Glob Grep Agent Task TodoWrite Skill mcp__sentience"
UNATTENDED = ["--permission-mode", "acceptEdits", "--allowedTools", ALLOWED_TOOLS]
KEY = "scripted-model-needs-no-key"


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenario", type=Path)
    for name in ("claude", "home", "project", "ledger"):
        parser.add_argument(f"--{name}", type=lambda text: Path(text).absolute(), required=True)
    parser.add_argument("--path", default="", help="a folder to put first on the client's PATH")
    parser.add_argument("--think", type=float, default=0.0, help="seconds before each reply ends")
    parser.add_argument("--interactive", action="store_true", help="in this terminal, where you type the prompts")
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    return parser.parse_args(words[:end]), words[end + 1 :]


def enter_loopback_only_namespace():
    if os.environ.get("SCRIPTED_CLAUDE_ISOLATED"):
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        return
    os.environ["SCRIPTED_CLAUDE_ISOLATED"] = "1"
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    os.execvp("unshare", ["unshare", "--net", *as_root, sys.executable, *sys.argv])


def environment(args, port):
    return {
        "HOME": str(args.home),
        "PATH": ":".join(filter(None, [args.path, "/usr/local/bin:/usr/bin:/bin"])),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }


def run_once(command, prompt, **options):
    """Returns the client's exit code and its result."""
    command = [command[0], "-p", prompt, "--output-format", "json", *UNATTENDED, *command[1:]]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=300, **options)
    return done.returncode, json.loads(done.stdout or "{}")


def run_conversation(command, prompts, **options):
    """Gives one client each prompt when it has answered the one before."""
    streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    command = [command[0], "-p", *streams, *UNATTENDED, *command[1:]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options) as process:
        for prompt in prompts:
            message = {"type": "user", "message": {"role": "user", "content": prompt}}
            print(json.dumps(message), file=process.stdin, flush=True)
            result = next(line for line in map(json.loads, process.stdout) if line["type"] == "result")
        process.communicate()
    return process.returncode, result


def run_interactively(command, cwd, env):
    """Answers the questions of a first start beforehand. The client still asks for each permission."""
    path = Path(env["HOME"], ".claude.json")
    settings = json.loads(path.read_text()) if path.exists() else {}
    settings |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []}}
    settings.setdefault("projects", {}).setdefault(str(cwd), {})["hasTrustDialogAccepted"] = True
    path.write_text(json.dumps(settings))
    command = [command[0], "--permission-mode", "default", *command[1:]]
    return subprocess.run(command, cwd=cwd, env={"TERM": "xterm-256color", **env}).returncode, {}


def main():
    args, client_flags = parse_arguments()
    enter_loopback_only_namespace()
    text = args.scenario.read_text().replace("$PROJECT", str(args.project)).replace("$HOME", str(args.home))
    scenario = json.loads(text)
    script = Script(scenario)
    server = serve(script, args.think)

    command = [str(args.claude), *client_flags]
    options = {"cwd": args.project, "env": environment(args, server.server_port) | scenario.get("env", {})}
    started = time.monotonic()
    if args.interactive:
        code, result = run_interactively(command, **options)
    elif "then" in scenario:
        code, result = run_conversation(command, [scenario["prompt"], *scenario["then"]], **options)
    else:
        code, result = run_once(command, scenario["prompt"], **options)

    summary = {"wall_s": round(time.monotonic() - started, 3), "totals": script.totals()}
    args.ledger.write_text(json.dumps({**summary, "client": result, "replies": script.ledger}, indent=1))
    print(json.dumps({"session_id": result.get("session_id"), **summary}))
    return code


if __name__ == "__main__":
    sys.exit(main())

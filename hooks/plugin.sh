#!/bin/sh
# The plugin's launcher: plugin.sh EVENT. SessionStart sets the dependencies up; until then the other hooks are inert.
[ "$HOLDOVER" = off ] && exit 0
data=$CLAUDE_PLUGIN_DATA
python=$data/venv/bin/python
[ -d "$data/venv/Scripts" ] && python=$data/venv/Scripts/python.exe

is_ready() {
    [ -x "$python" ] && [ -f "$data/ready" ]
}

set_up() {
    mkdir -p "$data" || return
    echo "Holdover needs Python 3.11 or later, and found none on PATH." >"$data/setup.log"
    for candidate in python3 python python3.14 python3.13 python3.12 python3.11; do
        "$candidate" -I -c 'import tomllib' 2>/dev/null || continue
        "$candidate" -I "$CLAUDE_PLUGIN_ROOT/bootstrap.py" plugin "$data" >"$data/setup.log" 2>&1 || return
        [ -d "$data/venv/Scripts" ] && python=$data/venv/Scripts/python.exe
        version >"$data/ready"
        return
    done
    return 1
}

version() {
    printf '%s\n' "$CLAUDE_PLUGIN_ROOT"
    cat "$CLAUDE_PLUGIN_ROOT/pyproject.toml"
}

if [ "$1" = session-start ] && ! { is_ready && [ "$(version)" = "$(cat "$data/ready")" ]; }; then
    [ -n "$data" ] && { set_up </dev/null || rm -f "$data/ready"; }
    if ! is_ready; then
        log=$(printf '%s' "$data/setup.log" | tr -d '\000-\037' | sed 's/[\\"]/\\&/g')
        text="Holdover could not set up its dependencies, so it is off: no edit is held. It needs Python 3.11 or later, with pip. See $log; the next session tries again."
        printf '{"systemMessage": "%s", "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "Tell the user: %s"}}\n' "$text" "$text"
    fi
fi
is_ready || exit 0
exec "$python" -EP -c 'from holdover.__main__ import main; main()' hook "$@"

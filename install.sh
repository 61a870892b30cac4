#!/bin/sh
# Installs Pathrule hooks for this user, or upgrades them. Arguments go to `pathrule install`.
set -eu

checkout=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
environment=${XDG_DATA_HOME:-$HOME/.local/share}/pathrule/venv
program=$environment/bin/pathrule
link=$HOME/.local/bin/pathrule

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 1
}

# Unlike echo, it leaves the backslashes in a path alone.
say() {
    printf '%s\n' "$1"
}

usage() {
    cat <<'EOF'
Usage: ./install.sh [--offline] [--client NAME]...

Installs or upgrades Pathrule for this user, and sets up your coding agents.

  --offline      Skip two downloads: the 23 MB model that matches prompts by
                 meaning, and the vocabulary for counting tokens. To get them
                 later, run `pathrule install`. Python packages are still
                 fetched by pip or uv.
  --client NAME  Set up claude-code, codex, copilot or opencode.
                 Default: all that are found.
EOF
}

quoted() {
    printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}

is_suitable() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
}

find_python() {
    for name in python3 python3.15 python3.14 python3.13 python3.12 python3.11 python; do
        if is_suitable "$name"; then
            command -v "$name"
            return
        fi
    done
    return 1
}

uv_install() {
    uv pip install --quiet --compile-bytecode --python "$environment/bin/python" \
        --reinstall-package pathrule-hooks "$@"
}

install_packages() {
    if command -v uv >/dev/null 2>&1; then
        # uv has no --prefer-binary, so it tries wheels alone first.
        uv_install --only-binary :all: --no-binary pathrule-hooks "$@" 2>/dev/null ||
            uv_install "$@"
    else
        "$environment/bin/python" -I -m pip install --quiet --disable-pip-version-check \
            --prefer-binary "$@"
    fi
}

# onnxruntime has no wheel for musl, and a requirement cannot say so. Ranking is then by words.
install_without_runtime() {
    say "Trying again without onnxruntime, which not every system has"
    "$environment/bin/python" -I -c 'import sys, tomllib
wanted = tomllib.load(sys.stdin.buffer)["project"]["dependencies"]
print(*(each for each in wanted if not each.startswith("onnxruntime")), sep="\n")' \
        <"$checkout/pyproject.toml" >"$environment/requirements.txt" &&
        install_packages -r "$environment/requirements.txt" &&
        install_packages --no-deps "$checkout"
}

for word in "$@"; do
    case $word in -h | --help) usage && exit ;; esac
done

# An upgrade of Python leaves an environment that no longer runs, or cannot find its packages.
if ! "$environment/bin/python" -I -c 'import click' >/dev/null 2>&1; then
    rm -rf "$environment"
fi

say "Installing into $environment"
if command -v uv >/dev/null 2>&1; then
    [ -d "$environment" ] || uv venv --quiet --no-project --python '>=3.11' "$environment"
elif ! "$environment/bin/python" -I -c 'import pip' >/dev/null 2>&1; then
    python=$(find_python) || fail "Python 3.11 or newer is needed. Install it, or uv."
    "$python" -m venv --clear "$environment" ||
        fail "$python cannot make environments. On Debian and Ubuntu, install python3-venv."
fi
say "Fetching Python packages. This prints nothing, and can take a few minutes."
install_packages "$checkout" || install_without_runtime || fail "the package could not be installed."
say "The packages are installed."

# The script that pip writes lets the shell expand any $, quote or backslash in Python's path.
printf '#!/bin/sh\nexec %s -P -m pathrule_hooks "$@"\n' "$(quoted "$environment/bin/python")" \
    >"$program.new"
chmod +x "$program.new"
mv -f "$program.new" "$program"

if { [ -e "$link" ] || [ -L "$link" ]; } && [ "$(readlink "$link")" != "$program" ]; then
    say "$link belongs to something else and was left alone. Ours is $program"
else
    mkdir -p "$(dirname -- "$link")"
    ln -sf "$program" "$link"
    case ":$PATH:" in
        *":$HOME/.local/bin:"*) ;;
        *) say "Add $HOME/.local/bin to your PATH to run pathrule by name." ;;
    esac
fi

"$program" install "$@"

echo
echo "Next, run 'pathrule init' in a repo. In the sample workspace, the prompt"
echo "\"A customer paid but still sees the free plan\" brings this:"
echo
cd "$checkout"
# A session of its own, since the samples' session may have been given all this already.
sed 's/"sample-/"preview-/' hooks/samples/claude-code/user-prompt-submit.json |
    "$program" hook --dry-run

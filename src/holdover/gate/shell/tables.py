"""What is known of each program: the rules of those that read, the wrappers, and the handlers."""

from collections.abc import Iterable

from holdover.gate.shell import refinements
from holdover.gate.shell.argv import Rule

ALWAYS_READS = Rule()  # no argument can make it write
_GROUP = Rule(is_group=True)
# By a program's name with its subcommands, such as "git stash list". None says that it writes.
RULES: dict[str, Rule | None] = {}


def _add(names: str, rule: Rule | None = ALWAYS_READS, under: str = "") -> None:
    """Give each name the rule. `under` lists, with commas, the commands whose subcommands they are.

    Of such a command, nothing else reads unless it has a rule of its own.
    """
    for command in under.split(","):
        prefix = ""
        for parent in command.split():
            RULES.setdefault(prefix + parent, _GROUP)
            prefix += f"{parent} "
        for name in names.split():
            RULES[prefix + name] = rule


# The shell's own, and plain readers
_add(
    """: [ test true false echo cd pushd popd dirs pwd type wait sleep exit return break continue
    shift set shopt jobs"""
)
_add(
    """cat tac head tail nl wc ls dir vdir stat du df readlink realpath basename dirname namei
    lsattr getfacl grep egrep fgrep zgrep zcat bzcat xzcat zstdcat zipinfo cut tr paste join comm
    cmp diff diff3 column fold fmt expand unexpand rev pr tsort od hexdump strings base32 basenc seq
    expr factor numfmt yes bc cal more cksum sum md5 md5sum sha1sum sha224sum sha256sum sha384sum
    sha512sum shasum b2sum jq eza exa lsd tokei which whereis whatis apropos locate whoami id groups
    who w users logname tty uname nproc uptime printenv locale getconf getent lsb_release sw_vers ps
    pgrep pidof pstree free vmstat lscpu lsblk lsof findmnt netstat nm objdump readelf size ldd
    otool dig nslookup host dpkg-query pipdeptree whois traceroute lsusb lspci lsmod iostat mdfind
    mdls vm_stat system_profiler ioreg pbpaste pdfinfo identify mediainfo fc-list last sha3sum dust
    duf"""
)

# Readers with an option or an operand that writes
_add("base64", Rule(outputs="-o --output", valued="-i -b -w"))
_add("ping ping6", Rule("-f"))
_add(
    "nc ncat netcat",
    Rule("-l -e -c -o --exec --sh-exec --output --listen", needs="-z", valued="-w -G -p -s"),
)
_add(
    "wget",
    Rule(
        "--post-data --post-file --method -e -r -m -b --save-cookies",
        outputs="-O -o -a",
        needs="-O --spider",
        dash_prints=True,
    ),
)
_add("sysctl", Rule("-w -p -f --write --load --system", refine=refinements.sysctl))
_add(
    "dmesg", Rule("-c -C -D -E -n --clear --read-clear --console-off --console-on --console-level")
)
_add("nvidia-smi", Rule(refine=refinements.nvidia_smi))
_add("ifconfig", Rule(max_operands=1))
_add("addr a route link", Rule(max_operands=0), under="ip")
_add("show list", under="ip addr, ip route, ip link")
_add("use current ls", under="nvm")
_add("ffprobe", Rule("-report", outputs="-o", clusters=False))
_add("pdftotext", Rule(valued="-f -l -enc", clusters=False, refine=refinements.to_stdout))
_add("plutil", Rule("-convert -insert -replace -remove", needs="-p -lint", clusters=False))
_add("read read-type domains", under="defaults")
_add("list print", under="launchctl")
_add(
    "x509 s_client",
    Rule("-CAcreateserial -keylogfile -sess_out -msgfile", outputs="-out", clusters=False),
    under="openssl",
)
_add(
    "ls list-sessions list-windows list-panes has-session capture-pane",
    Rule(refine=refinements.tmux),
    under="tmux",
)
_add("redis-cli", Rule("--eval --rdb --pipe --cluster", valued="-h -p -n -a -u", is_group=True))
_add(
    "ping PING get GET keys KEYS info INFO ttl TTL type TYPE hgetall HGETALL dbsize DBSIZE",
    under="redis-cli",
)
_add("printf", Rule("-v"))
_add("mapfile readarray", Rule("-C"))
_add("sort", Rule("--compress-program", outputs="-o --output", valued="-k -t -S -T"))
_add("shuf iconv", Rule(outputs="-o --output", valued="-n -i -f -t"))
_add("uniq", Rule(valued="-f -s -w", max_operands=1))
_add("xxd", Rule(valued="-c -g -l -o -s -n", max_operands=1, clusters=False))
_add("tree", Rule("-R", outputs="-o", valued="-I -P -L"))
_add("file", Rule("-C --compile"))
_add("less", Rule("-o -O --log-file --LOG-FILE"))
_add("bat batcat", Rule("--pager --generate-config-file"))
_add("cache", None, under="bat, batcat")
_add("rg", Rule("--pre --hostname-bin", valued="-e -g -t -T -f -r"))
_add("ag ack", Rule("--pager"))
_add("yq", Rule("-i --inplace --in-place -s --split-exp", valued="-o -p -I"))
_add("xmllint", Rule("--shell", outputs="-o --output -output", clusters=False))
_add(
    "cloc",
    Rule("--out --report-file --sql --strip-comments --write-lang-def --ignored --counted --found"),
)
_add("date", Rule("-s --set", valued="-d -r -f -v -I --date --reference", refine=refinements.date))
_add("hostname", Rule("-F --file -b", max_operands=0))
_add("ss", Rule("-K --kill -D --diag"))
_add("man", Rule("-P --pager -H --html -c"))
_add("top", Rule(needs="-b -l"))
_add(
    "gzip gunzip bzip2 bunzip2 xz unxz", Rule(needs="-c --stdout -l --list -t --test", valued="-S")
)
_add("unzip", Rule("-T", needs="-l -p -t -Z -v", valued="-d -P -x"))
_add(
    "dpkg",
    Rule(
        needs="""-l --list -L --listfiles -s --status -S --search --get-selections
        --print-architecture"""
    ),
)
_add(
    "journalctl",
    Rule(
        """--vacuum-size --vacuum-time --vacuum-files --rotate --flush --sync --setup-keys
        --cursor-file --relinquish-var --smart-relinquish-var --update-catalog"""
    ),
)
_add(
    "status show cat is-active is-enabled list-units list-timers list-unit-files", under="systemctl"
)
_add("rpm", Rule("-e -U -F --pipe --erase --install --upgrade", needs="-q --query"))
_add("alias history mount", Rule("-a -c -d -w --all", max_operands=0))
_add("ulimit umask tput help pathchk look")
_add("crontab", Rule("-r -e", needs="-l", max_operands=0))
_add(
    "curl",
    Rule(
        """-O --remote-name --remote-name-all --json -F --form --form-string -T --upload-file -K
        --config -Q --quote --libcurl --etag-save --hsts --alt-svc --create-dirs --ftp-create-dirs
        --ssl-sessions --mail-rcpt""",
        outputs="-o --output -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr",
        valued="-H -A -u -m -w --write-out -b -e -X --request -d --data --data-urlencode",
        dash_prints=True,
        refine=refinements.curl,
    ),
)

# git and gh
_add(
    "git",
    Rule(
        "--exec-path --config-env", valued="-C -c --git-dir --work-tree --namespace", is_group=True
    ),
)
_add(
    """status log show diff blame annotate shortlog whatchanged describe rev-parse rev-list ls-files
    ls-tree cat-file show-ref show-branch for-each-ref merge-base name-rev diff-tree diff-index
    diff-files range-diff cherry var version count-objects check-ignore check-attr check-ref-format
    verify-commit verify-tag reflog help""",
    Rule("--output"),
    under="git",
)
_add("expire delete drop write", None, under="git reflog")
_add("grep", Rule("-O --open-files-in-pager", valued="-e -f"), under="git")
_add("ls-remote", Rule("-u --upload-pack --exec"), under="git")
_add(
    "fetch",
    Rule(
        "-f --force -u --update-head-ok --upload-pack --set-upstream --refmap --stdin",
        refine=refinements.git_fetch,
    ),
    under="git",
)
_add("merge-tree", Rule("--write-tree"), under="git")
_add("fsck", Rule("--lost-found"), under="git")
_add("hash-object", Rule("-w"), under="git")
_add("symbolic-ref", Rule("-d --delete", max_operands=1), under="git")
_add("clean add rm", Rule("--no-dry-run", needs="-n --dry-run", valued="-e"), under="git")
_add(
    "apply",
    Rule("--apply --build-fake-ancestor", needs="--check --stat --numstat --summary"),
    under="git",
)
_REF_FILTERS = "-l --list --contains --no-contains --merged --no-merged --points-at"
_add(
    "branch",
    Rule(
        """-d -D -m -M -c -C -u -f -t --delete --move --copy --force --track --set-upstream-to
        --unset-upstream --edit-description --no-list""",
        valued="--sort --format",
        max_operands=0,
        any_operands_with=_REF_FILTERS,
    ),
    under="git",
)
_add(
    "tag",
    Rule(
        "-d --delete -a -s -m -f",
        valued="--sort --format",
        max_operands=0,
        any_operands_with=f"{_REF_FILTERS} -n",
    ),
    under="git",
)
_add(
    "config",
    Rule(
        "-e --edit --add --unset --unset-all --replace-all --remove-section --rename-section",
        valued="-f --file --type --default",
        max_operands=1,
        any_operands_with="--get --get-all --get-regexp --get-urlmatch",
    ),
    under="git",
)
_add("get list", under="git config")
_add("edit", None, under="git config")
_add("remote submodule notes", Rule(max_operands=0), under="git")
_add("show get-url", under="git remote")
_add("status summary", under="git submodule")
_add("list show", Rule("--output"), under="git stash, git notes, git worktree, git sparse-checkout")
_add("ls-files status", under="git lfs")
_add("log", under="git bisect")
_add("gh", Rule(valued="-R --repo", is_group=True))
_add(
    "view list ls status diff checks watch",
    under="gh pr, gh issue, gh run, gh repo, gh release, gh workflow",
)
_add(
    "list view status",
    under="gh gist, gh label, gh auth, gh cache, gh project, gh ruleset, gh variable, gh secret",
)
_add("search status version", under="gh")
_GH_FIELDS = "-f -F --field --raw-field"
_add(
    "api",
    Rule(
        "--input",
        valued=f"-X --method -q --jq -H --header -t {_GH_FIELDS}",
        refine=refinements.gh_api,
    ),
    under="gh",
)
_add("view list diff status trace", under="glab mr, glab issue, glab ci")
_add("status st log diff show", Rule("--tool"), under="jj")

# Package and cluster listings
_add(
    "list show freeze check inspect debug tree index", Rule("--log --log-file"), under="pip, uv pip"
)
_add("list", under="pip config, uv tool, uv python, pipx, conda env, gem, rustup toolchain")
_add("tree", under="uv, cargo")
_add("lock", Rule(needs="--check --dry-run"), under="uv")
_add("show check", under="poetry")
_add("info list", under="poetry env, conda, micromamba, bundle")
_add("ls", under="bun pm")
_add("ls list current which where doctor version env", under="mise")
_add("tasks", Rule(max_operands=0), under="mise")
_add("ls info", under="mise tasks")
_add("ls list ll view info show outdated explain why root prefix search", under="npm, pnpm, yarn")
_add("audit", Rule("--fix", max_operands=0), under="npm, pnpm, yarn")
_add("get list", under="npm config, npm pkg")
_add("list show search policy depends rdepends", under="apt, apt-cache")
_add("list ls info search outdated deps desc leaves uses config doctor", under="brew")
_add("list info", under="brew services")
_add("helm", Rule(valued="-n --namespace --kube-context", is_group=True))
_add(
    "list ls status get history show search version lint env template",
    Rule("--output-dir --post-renderer --dependency-update"),
    under="helm",
)
_add("list ls", under="helm repo, helm dependency")
_add("validate show output version", under="terraform, tofu")
_add("list show", under="terraform state, tofu state")
_add("version versions which show", under="pyenv, rbenv, rustup")
_add("metadata search", under="cargo")
_add("list env doc version", Rule("-w -u -mod -toolexec", clusters=False), under="go")
_add("graph why verify", under="go mod")
_add("ps images logs inspect version info top history port stats", under="docker, podman")
_add("docker", Rule(valued="--context -H", is_group=True))
_COMPOSE = Rule(valued="-f --file -p --project-name --profile --env-file", is_group=True)
_add("compose", _COMPOSE, under="docker")
_add("docker-compose", _COMPOSE)
_add("config top images", Rule(outputs="-o --output"), under="docker compose, docker-compose")
_add("ps logs", under="docker-compose")
_add("df info", under="docker system")
_add(
    "ls ps inspect logs",
    under="docker compose, docker container, docker image, docker network, docker volume",
)
_add("kubectl", Rule(valued="-n --namespace --context", is_group=True))
_add("get describe logs top explain version api-resources cluster-info", under="kubectl")
_add("dump", None, under="kubectl cluster-info")
_add("view current-context get-contexts", under="kubectl config")
_add("status history", under="kubectl rollout")
_add("json.tool", Rule(valued="--indent", max_operands=1), under="python -m")
_add("site platform sysconfig tokenize ast dis py_compile", under="python -m")

# Test and lint runs, without their fixing options
_FIXING = """--fix --fix-only --write -u --update --updateSnapshot --update-snapshots
    --snapshot-update --apply --apply-unsafe --init --suppress-all --prune-suppressions"""
CHECK = Rule(_FIXING, outputs="-o --output --output-file --outputFile", valued="-t -c -f")
_add(
    "pytest py.test",
    Rule(
        """--snapshot-update --update-snapshots --inline-snapshot --force-regen --regen-all
        --basetemp --debug --accept""",
        outputs="--junitxml --junit-xml --html --log-file --report-log",
    ),
)
_add("unittest doctest", under="python -m")
_add(
    """pyflakes pycodestyle pydocstyle shellcheck yamllint hadolint actionlint lint-imports vulture
    rspec phpunit"""
)
_add("mypy", Rule("--install-types --html-report --txt-report --xml-report", outputs="--junit-xml"))
_add("pyright", Rule("--createstub --writebaseline"))
_add("flake8 pylint bandit eslint stylelint oxlint jest mocha", CHECK)
_add("markdownlint", Rule("-f --fix", outputs="-o --output"))
_add("codespell", Rule("-w --write-changes -i --interactive"))
_add(
    "rubocop",
    Rule("-a -A -x --autocorrect --autocorrect-all --auto-correct --fix-layout --auto-gen-config"),
)
_add("vitest", Rule(_FIXING, max_operands=0, any_operands_with="--run"))
_add("run", CHECK, under="vitest, golangci-lint")
_add("check lint ci", CHECK, under="biome")
_add(
    "check",
    Rule("--fix --fix-only --add-noqa --add-ignore", outputs="-o --output-file"),
    under="ruff",
)
_add("format", Rule(needs="--check --diff"), under="ruff")
_add("rule version config", under="ruff")
_add("black isort rustfmt", Rule(needs="--check --check-only --diff"))
_add("prettier", Rule("-w --write", needs="-c --check -l --list-different"))
_add(
    "tsc vue-tsc",
    Rule("--init -b --build", needs="--noEmit --showConfig --listFilesOnly", clusters=False),
)
_add("gofmt", Rule("-w --w", clusters=False))
_add("test", CHECK, under="bun, react-scripts, ng, rails, flutter, dart")
_add("lint", CHECK, under="next, ng, deno, expo")
_add("check", Rule("--fix --add-ignore"), under="ty, deno, astro")
_add("analyze", under="flutter, dart")
_add("svelte-check basedpyright staticcheck", CHECK)
_add("test", Rule(f"{_FIXING} --output --update-source-method"), under="playwright")
_add(
    "node tsx",
    Rule(
        "-e --eval -p --print -r --require --test-update-snapshots --test-reporter-destination",
        needs="--check -c --test",
        refine=refinements.options_first,
    ),
)
_add("php", Rule(needs="-l", refine=refinements.options_first))
_add("ruby", Rule(needs="-c", refine=refinements.options_first))
_add("test check clippy build doc", Rule("--fix --bless --out-dir --artifact-dir"), under="cargo")
_add(
    "build",
    Rule("-toolexec -mod", outputs="-o", clusters=False, refine=refinements.go_build),
    under="go",
)
_add("fmt", Rule(needs="--check"), under="cargo")
_add("run", under="cargo nextest")
_add(
    "test vet",
    Rule("-c -exec -toolexec -update -fix -mod", outputs="-o -coverprofile", clusters=False),
    under="go",
)
_add("make", Rule("-f --file --makefile --eval -E -t --touch", valued="-C", is_group=True))
_add(
    "test tests check lint typecheck",
    Rule("-f --file --eval -E -t", valued="-C -j", max_operands=0),
    under="make, just",
)
_add("test", Rule(max_operands=0), under="mvn, mvnw, gradle, gradlew, dotnet, swift, mix, deno")
_add("report", under="coverage")

# These are held like any unlisted program, but with no advice on how to allow them.
WRITERS = frozenset("rm rmdir mv ln chmod chown dd install patch truncate rsync split".split())
# As a subcommand, each of these says that the program changes something.
CHANGING_VERBS = frozenset(
    """create delete update deploy set unset add remove rm mv cp rsync import export submit enable
    disable publish write patch restore cancel apply activate login revoke init install i ci
    uninstall upgrade sync move rollback promote replace undelete destroy attach detach clone merge
    push prune edit close start stop restart kill reset resize suspend resume pause""".split()
)

# Programs that run the command which follows their own options
CONTAINER_WRAPPERS = dict.fromkeys(
    ("docker exec", "podman exec", "docker compose exec", "docker-compose exec", "kubectl exec"),
    Rule("-e --env", valued="-u --user -w --workdir -n --namespace -c --container"),
)
WRAPPERS = {
    "env": Rule("-S --split-string", valued="-u --unset -C --chdir"),
    "timeout": Rule(valued="-s -k --signal --kill-after"),
    "time": Rule(outputs="-o --output", valued="-f --format"),
    "nice": Rule(valued="-n --adjustment"),
    "stdbuf": Rule(valued="-i -o -e"),
    "exec": Rule(valued="-a"),
    "xargs": Rule(
        "--process-slot-var", valued="-I -n -P -L -d -a -s -E --max-args --max-procs --arg-file"
    ),
    "arch": Rule("-e", valued="-arch -d", clusters=False),  # on macOS it runs a program
    "sudo": Rule("-e --edit -i --login -s --shell", valued="-u --user -g"),
    "uvx": Rule("--from", valued="--with --python -p"),
    "uv run": Rule(
        "-s --script", valued="--extra --group --with --python -p --project --directory --package"
    ),
    **dict.fromkeys(("command", "builtin", "rtk", "cross-env", "yarn exec"), Rule()),
    **dict.fromkeys(("npx", "bunx", "bun x", "npm exec"), Rule("-c --call -p --package")),
    **dict.fromkeys(
        ("poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec"), Rule("-c")
    ),
    **CONTAINER_WRAPPERS,
}
SHELLS = ("bash", "sh", "dash", "zsh")

# Programs that take more than a rule to judge, by the module and function in handlers/ that does it
_PROGRAMS_BY_HANDLER: dict[str, Iterable[str]] = {
    "awk.check": ["awk", "gawk", "mawk", "nawk"],
    "bookkeeping.check": ["holdover"],
    "clouds.check": ["aws", "gcloud", "az"],
    "finders.check_fd": ["fd", "fdfind"],
    "finders.check_find": ["find"],
    "listed.check_interpreter": ["node", "tsx", "php", "ruby"],
    "mise.check": ["mise"],
    "package_scripts.check": ["npm", "pnpm", "yarn", "bun"],
    "python.check": ["python"],
    "sed.check": ["sed", "gsed"],
    "shells.check_eval": ["eval"],
    "shells.check_shell": SHELLS,
    "shells.check_source": ["source", "."],
    "shells.check_ssh": ["ssh"],
    "sql.check_mysql": ["mysql", "mariadb"],
    "sql.check_psql": ["psql"],
    "sql.check_sqlite": ["sqlite3"],
    "tar.check": ["tar"],
    "variables.check_declaration": ["export", "local", "declare", "typeset", "readonly"],
    "variables.check_read": ["read"],
    "variables.check_unset": ["unset"],
    "wrappers.check": WRAPPERS,
    "writers.check_cp": ["cp"],
    "writers.check_mkdir_or_touch": ["mkdir", "touch"],
    "writers.check_tee": ["tee"],
}
HANDLERS = {name: handler for handler, names in _PROGRAMS_BY_HANDLER.items() for name in names}

# A path counts as the program of its name in these places only.
SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/sbin", "/usr/sbin", "/opt/homebrew/bin")
PROJECT_FOLDERS = (
    "venv/bin",
    "vendor/bin",
    ".cargo/bin",
    "/go/bin",
    "venv/Scripts",
    "node_modules/.bin",
)
BUILD_WRAPPERS = ("./gradlew", "./mvnw")

HAS_HELP_FOR_SUBCOMMANDS = ("git", "gh", "pip", "cargo", "docker", "uv", "npm", "ruff")
VERSION_OPTIONS = {  # besides --version
    **dict.fromkeys("java javac".split(), "-version"),
    **dict.fromkeys("node npm pnpm yarn tsc ruby perl php gcc docker make".split(), "-v"),
    **dict.fromkeys("python pip uv ruff cargo rustc tmux ssh".split(), "-V"),
}
DEVICES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2")
# Their output is names or numbers, so `$(…)` around one of them brings in no option.
PRINTS_NAMES = frozenset(
    """git ls find fd rg grep pwd which command dirname basename realpath readlink date wc
    nproc""".split()
)


def is_listed(name: str) -> bool:
    return name in RULES or name in WRAPPERS

"""Shell commands, right in both directions. Each is text for the guard, and none is run."""

import pytest

from tests.guard.cases import read_cases, set_up

DIFF = "--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-x = int(y)\n+x = {1}(y)\n"
# For each kind, commands to deny and commands to allow. `⏎` is a line break.
KINDS = {
    "quoting": (
        r"""
        g'it' pu"sh" --for\ce
        git pu\⏎sh --force
        git $'push' $'--\x66orce'
        /usr/bin/git --no-pager --git-dir=.git -c a=b -C web push --force
        git --work-tree . push origin --force
        git {push,--force}
        flag=--force; git push $flag
        run="git push --force"; $run
        export F=--force && sh -c 'git push $F'
        echo \# ; db reset
        echo $# ${#x} ${x#y}; db reset
        echo 'a\'; db reset
        echo "a\"b"; db reset
        # it's a comment⏎db reset
        # a comment \⏎db reset
        ls &&⏎  db reset
        cd "$DIR" && git push --force
        """,
        r"""
        git push; rm --force x
        git push && ls # --force
        git push |& grep -e --force
        echo a \⏎  db reset
        echo "a⏎db reset"
        echo \$\(db reset\) "\$(db reset)" "\`db reset\`"
        note="never db reset"; echo "$note"
        NOTE='db reset' make
        steps=(db reset); echo ${x:-db reset}
        ls;# db reset
        """,
    ),
    "data": (
        """
        git commit -m x && git push --force
        ssh host 'npx db reset'
        docker exec app sh -c 'db reset'
        ssh host <<EOF⏎db reset⏎EOF
        echo 'db reset' | docker exec -i app sh
        python -c "import os; os.system('db reset')"
        awk 'BEGIN { system("db reset") }'
        git rebase --exec 'db reset' main
        python -c "import subprocess; subprocess.run(['db','reset'])"
        python3 - <<'EOF'⏎# don't⏎from subprocess import run⏎run(["db",⏎  "reset"])⏎EOF
        python -c "__import__('subprocess').run('db reset', shell=True)"
        node -e "/'/.exec(s); cp.spawnSync('db', ['reset'])"
        ruby -e 'system "db reset"'
        go test -exec 'db reset' -run x
        npm test -- -t x --setup 'db reset'
        docker exec c sh -c "grep x log; db reset"
        docker exec c sh -c "echo 'db reset' | sh"
        docker exec c sh -c '$1' sh 'db reset'
        git submodule foreach 'git push --force'
        """,
        """
        git commit -am 'No db reset' -m"or git push --force" --message='db reset'
        git commit -F - <<EOF⏎db reset⏎EOF
        git tag -a v1 -m 'db reset'; git stash push -m 'db reset'; git stash save db reset
        git log --grep='db reset' -S 'db reset'; git grep -n 'db reset' -- docs
        gh pr create -t 'db reset' -b "$(cat <<'EOF'⏎it's a) `db reset`⏎EOF⏎)"
        gh api repos/a/b/issues -f body='db reset'; gh search issues db reset
        rg -g '*.md' -A 3 'db reset'; grep -e a -e 'db reset' f; grep -rne 'db reset'
        awk -F: '/db reset/ { print }' f; jq '.["db reset"]' f
        sed -i 's/db reset/migrate/' docs/a.md
        find . -name '*db reset*'
        printf '%s\\n' db reset | sort | tee notes | wc -l
        pytest -k 'db reset'; npx jest -t 'db reset'; python -m pytest -k 'db reset'
        python3 -c "print('db reset')"; python3 - <<EOF⏎print('db reset')⏎EOF
        man git push --force; command -v db reset; alias r='db reset'
        [ "$x" = 'db reset' ] || [[ $x == 'db reset' ]]
        for step in db reset; do echo $step; done
        case $x in 'db reset') echo no;; (a|'db reset') ;; esac
        ssh -p 22 host "grep 'db reset' log"; kubectl exec pod -- grep 'db reset' log
        gh pr create -d -t 'db reset'; gh release create v1 -n 'No db reset'
        cat 'docs/db reset.md' > "db reset.txt"; git add docs/db\\ reset.md
        ls $(grep -l 'db reset' docs/*)
        python3 - <<'EOF'⏎open('docs/a.md','a').write('Do not execute db reset')⏎EOF
        python -c "print('db reset wipes the filesystem', ['db', 'reset'])"
        node -e "console.log(/db reset/.exec(s))"
        npm test -- -t 'db reset'; pnpm run test:unit --testNamePattern='db reset'
        go test ./... -run 'db reset'; cargo test 'db reset'
        python manage.py test -k 'db reset'; python3 -m unittest -k 'db reset'
        jq -r --arg a b 'select(.c=="db reset")' a.json; jq --arg c 'db reset' .
        docker exec c sh -c "grep 'db reset' log"
        kubectl exec p -- /bin/bash -lc "cat log | grep 'db reset'"
        git blame -L '/db reset/,+3' README.md; git log -L '/db reset/,+3:README.md'
        sudo journalctl -g 'db reset'; sd 'db reset' 'db migrate' README.md
        """,
    ),
    "wrappers": (
        """
        sudo -E -u deploy -- env -i -u X A=1 nice -n 5 timeout -s KILL 1.5m rm api/gen/a.py
        command exec nohup stdbuf -oL time -p rm api/gen/a.py
        bash --norc -euo pipefail -c 'cd api; rm gen/a.py'
        sh -c 'rm "$1"' sh api/gen/a.py
        bash -lc "sh -c \\"eval 'rm api/gen/a.py'\\""
        su deploy -c 'rm api/gen/a.py'
        env -S 'rm api/gen/a.py'
        flock /tmp/l -c 'rm api/gen/a.py'
        watch -n 1 rm api/gen/a.py
        trap 'rm api/gen/a.py' EXIT
        uv run --with x rm api/gen/a.py
        npx -y rimraf api/gen
        uv --directory api run rm gen/a.py
        pnpm dlx rimraf api/gen
        pnpm -C api exec rimraf gen
        conda run -n x rm api/gen/a.py
        parallel rm ::: api/gen/a.py
        echo api/gen/a.py | parallel -j 2 'ls; rm {}'
        parallel ::: ls 'db reset'
        printf '%s\\n' x api/gen/a.py | xargs -n 1 -I % sh -c 'rm %'
        xargs rm <<< api/gen/a.py
        find api/gen -name '*.py' -print0 | xargs -0 rm
        find api -name a.py -exec rm {} +
        find api/gen -mtime +1 -delete
        cat <<EOF | sudo bash -s⏎rm api/gen/a.py⏎EOF
        bash <<< 'db reset'
        source <(echo db reset)
        eval "$(echo db reset)"
        cat > x.sh <<EOF⏎db reset⏎EOF⏎chmod +x x.sh && ./x.sh
        """,
        """
        sudo -u rm cat api/gen/a.py
        uv --directory docs run rm api/gen/a.py; conda install rm api/gen/a.py
        parallel cp {} /tmp ::: api/gen/a.py; parallel echo ::: "it's; db reset"
        echo api/gen/a.py | xargs cat
        echo api/gen/a.py | xargs -I{} cp {} /tmp
        git ls-files | xargs grep 'db reset'
        find . -type f -exec grep -l 'db reset' {} \\;
        find . -name '*.pyc' -delete
        find api -name '*.py' -not -path '*/gen/*' -delete
        timeout 5 env A=1 sh -c 'grep "db reset" f'
        eval "echo 'db reset'"
        bash notes.sh <<EOF⏎db reset⏎EOF
        bash -n -c 'db reset'
        cat > x.sh <<EOF⏎db reset⏎EOF⏎chmod +x x.sh
        """,
    ),
    "grammar": (
        """
        if true; then rm api/gen/a.py; fi
        if(true)then rm api/gen/a.py; fi
        while ! rm api/gen/a.py; do :; done
        for f in docs/a.md api/gen/*.py; do rm "$f"; done
        for ((i = 0; i < 1 << 2; i++)); do⏎rm api/gen/a.py⏎done
        case $x in a|b) ls;; *) rm api/gen/a.py;; esac
        echo $(case x in x) rm api/gen/a.py;; esac)
        clean() { rm api/gen/a.py; }; clean
        function clean { rm api/gen/a.py; }
        f(){ rm "$1"; }; f api/gen/a.py
        function f { shift; rm "$@"; f; }; f x docs/a.md api/gen/a.py
        f() { cd api; }; f; rm gen/a.py
        c=(db reset); "${c[@]}"
        c=(rm); c+=("a b" api/gen/a.py); ${c[*]}
        c=(a api/gen/a.py); for f in "${c[@]}"; do rm "$f"; done
        echo api/gen/a.py | while read f; do rm "$f"; done
        while IFS=: read -r a f; do rm "$f"; done <<EOF⏎1:x⏎2:api/gen/a.py⏎EOF
        (( n = 1 << 2 ))⏎rm api/gen/a.py
        echo $[1<<2] "$(( (1<<2) ))"⏎rm api/gen/a.py
        echo $(( $(rm api/gen/a.py) + 1 ))
        echo $((ls); rm api/gen/a.py)
        echo ${x:-$(rm api/gen/a.py)}
        echo `echo \\`rm api/gen/a.py\\``
        diff <(rm api/gen/a.py) x
        x=(a $(rm api/gen/a.py))
        echo "$(echo ")"; rm api/gen/a.py)"
        [[ -f x && a < b ]] && rm api/gen/a.py
        cat <<A <<B⏎a⏎A⏎b⏎B⏎rm api/gen/a.py
        cat <<EOF; rm api/gen/a.py⏎x⏎EOF
        cat <<-EOF⏎\t\tx⏎\t\tEOF⏎rm api/gen/a.py
        cat <<EOF⏎  it's `rm api/gen/a.py`⏎EOF
        x=$(cat <<EOF⏎a⏎EOF)⏎rm api/gen/a.py
        """,
        """
        [[ a > api/gen/a.py ]]; (( 1 > api/gen/a.py ))
        echo '>' api/gen/a.py "a > api/gen/a.py" \\> api/gen/a.py
        cat <<\\EOF⏎$(db reset)⏎EOF
        cat <<E"O"F⏎`db reset`⏎EOF
        cat <<EOF⏎\\$(db reset) $(date) db reset⏎EOF
        cat <<EOF⏎ EOF⏎EOF2⏎\tEOF⏎db reset⏎EOF
        cat <<A <<B⏎db reset⏎A⏎db reset⏎B
        cat <<EOF⏎db reset
        f(){ cp "$1" "$2"; }; f api/gen/a.py /tmp; rm "$1"
        f(){ shift; rm "$1"; }; f api/gen/a.py x
        f() { cd api; }; rm gen/a.py
        c=(db reset); declare -a d=(db reset); echo "${c[@]}"; $c
        echo api/gen/a.py | while read f; do cat "$f"; done
        { read a; read b; rm "$b"; } <<EOF⏎api/gen/a.py⏎x⏎EOF
        """,
    ),
    "paths": (
        """
        ls 2> api/gen/log
        ls &>>api/gen/log
        >| api/gen/a.py
        while read x; do :; done > api/gen/a.py
        rm -- api/{cart.py,gen/a.py}
        rm -r ap[h-j]/g?*
        rm -r api/*
        rm -r web
        rm api/gen/$name
        rm "$PWD/api/gen/a.py"
        cd web && cd "$(git rev-parse --show-toplevel)" && rm api/gen/a.py
        pushd api; pushd ../web; popd; rm gen/a.py
        { cd api; }; rm gen/a.py
        cd nonexistent; rm api/gen/a.py
        [ -d nope ] && cd nope; rm api/gen/a.py
        cd nope && ls; rm api/gen/a.py
        (cd nope || true; rm api/gen/a.py)
        if [ -d nope ]; then cd nope; fi; rm api/gen/a.py
        git -C api -C gen mv a.py ../a.py
        cp --target-directory=api/gen docs/a.md
        cp "$file" api/gen/
        mv api backend
        install -m 644 docs/a.md api/gen/b
        ln -sf /nowhere/x api/gen/a.py
        truncate -s 0 api/gen/a.py
        dd if=/dev/zero of=api/gen/a.py
        curl -sSo api/gen/a.py https://example.com
        tar xf a.tar -C api/gen
        sed -Ei.bak -e s/a/b/ api/gen/a.py
        sed -i '' 1d api/gen/a.py
        perl -pi -e 's/a/b/' api/gen/a.py
        git checkout other -- api/gen
        """,
        """
        cat < api/gen/a.py >&2 2>/dev/null
        diff api/gen/a.py docs/a.md > out; sort api/gen/a.py -o out
        cp -r api/gen /nowhere/x; rsync -a --exclude api/gen api/ /nowhere/x
        cp api/gen/a.py "$OUT"
        ln -s api/gen/a.py link; dd if=api/gen/a.py of=out; tar czf a.tgz -C api/gen .
        truncate -r api/gen/a.py out; sed -i -f api/gen/a.py docs/a.md
        sed -n /i/p api/gen/a.py; perl -Mstrict -ne print api/gen/a.py
        git rm --cached api/gen/a.py; git rm -n api/gen/a.py
        git restore api/gen; git checkout -- api/gen; git checkout HEAD -- api/gen
        rm -r node_modules docs api/old api/*.txt api/general
        cd api | cat; cd api & x=$(cd api); sh -c 'cd api'; rm gen/a.py
        env -C api ls > gen/a.py
        rm $DIR/api/gen/a.py
        cd nope && rm api/gen/a.py
        cd nope || exit 1; rm api/gen/a.py
        cd nope || { echo no; exit 1; }; rm api/gen/a.py
        set -e; cd nope; rm api/gen/a.py
        git clone url copy; cd copy; rm api/gen/a.py
        if [ -d nope ]; then cd nope; rm api/gen/a.py; fi
        [ -d nope ] && { cd nope; rm api/gen/a.py; }
        """,
    ),
    "added text": (
        f"""
        printf 'x = %s(y)\\n' float >> api/cart.py
        echo -e 'x = \\x66loat(y)' 1> api/a.py
        (echo a; echo 'float(y)') | cat | sudo tee api/a.py > /dev/null
        for x in a; do echo "float($x)"; done > api/a.py
        cat <<EOF >api/a.py 2>&1⏎float($x)⏎EOF
        sh -c "echo 'float(y)'" > api/a.py
        code='float(y)'; echo "$code" > api/a.py
        read -r -d '' x <<'EOF'⏎a⏎float(y)⏎EOF⏎echo "$x" > api/a.py
        echo 'float(y)' > /tmp/draft && mv /tmp/draft api/a.py
        cat scratch/loose.py >> api/cart.py
        tee api/a.py < scratch/loose.py
        cp -r scratch api
        cp scratch/*.py api
        sed -i -e 1d -e '/x/s|int|float|g' api/cart.py
        sed -i '1a y = float(x)' api/cart.py
        git apply <<'EOF'⏎{DIFF.format("api/cart.py", "float").replace(chr(10), "⏎")}EOF
        """,
        f"""
        echo 'float(y)' 2> api/log
        echo 'float(y)' > docs/a.md; echo ok > api/a.py
        echo 'float(y)' | wc -c > api/count
        cat > api/old/legacy.py <<EOF⏎y = 1⏎x = float(y)⏎EOF
        cp scratch/loose.py api/old/legacy.py
        mv api/old api/older
        sed -i '/float(/d; s/float(/int(/' api/old/legacy.py
        patch -p1 <<'EOF'⏎{DIFF.format("docs/a.md", "float").replace(chr(10), "⏎")}EOF
        """,
    ),
}
POWERSHELL = (
    r"""
    & "C:\Program Files\Git\git.exe" -C api push `⏎  --force
    if ($ok) { git push --force }
    $out = git push --force
    Write-Host "done: $(db reset)"
    iex 'db reset'
    gc log | ? { db reset }
    Remove-Item -Recurse -Force .\api\gen
    $f = 'api\gen\a.py'; del docs\a.md, $f
    'api/gen/a.py' | Remove-Item
    Set-Location api; 'x' > gen\a.py
    Move-Item -Dest api\gen\b.py -Path docs\a.md
    Rename-Item api\gen\a.py b.py
    New-Item -Path api -Name a.py -Value 'float(y)'
    Set-Content -Encoding utf8 api\a.py 'x = float(y)'
    @'⏎it's float(y)⏎'@ | Out-File -Append api/cart.py
    """,
    r"""
    Write-Output 'it''s db reset' # db reset
    <# db reset #> Select-String -Pattern 'db reset' -Path docs\a.md
    git commit -m "No `"db reset`" or `$(db reset)"
    $note = 'db reset'
    gc log | ? { $_ -match 'db reset' }
    gc log | Where-Object Line -like '*db reset*'
    if ($x -eq 'db reset') { ls }
    Get-Content api\gen\a.py 2>$null | Set-Content docs\a.md
    Copy-Item api\gen\a.py docs
    Remove-Item api\gen -WhatIf
    New-Item -ItemType Directory new; cd new; del api\gen\a.py
    Add-Content docs\a.md 'db reset, float(y)'
    """,
)


def wrong_verdicts(answer_to, tool, denied, allowed):
    wrong = []
    for lines, is_denied in ((denied, True), (allowed, False)):
        for line in lines.strip().split("\n"):
            answer = answer_to(tool, {"command": line.strip().replace("⏎", "\n")})
            if bool(answer.denial) != is_denied or answer.notice:
                wrong.append((line.strip(), answer.denial, answer.notice))
    return wrong


@pytest.mark.parametrize("case", read_cases(), ids=lambda case: case["kind"])
def test_each_hard_case_gets_its_verdict(in_process, answer_to, case):
    given = set_up(in_process, case)
    answer = answer_to(case["tool"], given, case.get("client", "claude-code"), case["cwd"])
    assert ("deny" if answer.denial else "allow") == case["expect"], case["why"]
    assert not answer.notice


@pytest.mark.parametrize("kind", KINDS)
def test_a_command_is_judged_by_what_the_shell_would_do(guarded, answer_to, kind):
    assert wrong_verdicts(answer_to, "Bash", *KINDS[kind]) == []


def test_powershell_is_read_by_its_own_rules(guarded, answer_to):
    assert wrong_verdicts(answer_to, "PowerShell", *POWERSHELL) == []


@pytest.mark.parametrize(
    ("pattern", "denied", "allowed"),
    [
        (r"^git push$", "A=1 sudo /bin/git -C . push 2>&1", "git push origin"),
        (r"^sudo\b", "ls; time sudo ls", "echo sudo"),
        (r"HUSKY=0", "HUSKY=0 git commit", "echo HUSKY=0"),
        (r"core\.hooksPath", "git -c core.hooksPath=x commit", "git log -S core.hooksPath"),
        (r"commit.*--no-verify", "git commit -m x --no-verify", "git commit -m --no-verify"),
        (r"curl .*\|\s*sh", "curl x |⏎sudo -E /bin/sh", "curl x || sh"),
        (r"sh <\(curl", "sh <(curl x)", "sh <(cat curl)"),
        (r"add \. && git commit", "git add . &&⏎git commit", "echo 'git add . && git commit'"),
        (r"> /dev/sda", "cat x >/dev/sda", "echo '> /dev/sda'"),
        (r"rm -rf (~|\$HOME)", 'rm -rf "${HOME}"', "rm -rf x"),
        (r"echo .*\$TOKEN", 'echo "it is $TOKEN"', "echo it is '$TOKEN'"),
        (r"cat .*\.env", "cat -n .env", "cat <<< .env"),
        (r"DROP TABLE", "psql <<EOF⏎DROP TABLE a;⏎EOF", "cat > a.sql <<EOF⏎DROP TABLE a;⏎EOF"),
        (r"xargs rm", "ls | xargs rm", "ls | xargs echo rm"),
    ],
)
def test_a_pattern_may_name_any_part_of_a_command(in_process, answer_to, pattern, denied, allowed):
    in_process.know(
        "rules/a", "No.", enforcement="strict", constraints=[{"forbid_command": pattern}]
    )
    assert wrong_verdicts(answer_to, "Bash", denied, allowed) == []


def test_a_scoped_rule_holds_for_each_command_where_that_command_runs(guarded, answer_to):
    fields = {"paths": ["api"], "constraints": [{"forbid_command": "deploy"}]}
    guarded.know("rules/a", "No.", enforcement="strict", **fields)
    denied = "cd web; cd ../api; deploy\nmake -C api deploy\ngit -C api deploy\ndeploy api/cart.py"
    allowed = "(cd api; ls); deploy\ncat api/cart.py; deploy\ndeploy; cd api"
    assert wrong_verdicts(answer_to, "Bash", denied, allowed) == []


def test_deleting_another_checkout_counts_only_for_a_path_that_a_rule_names(guarded, answer_to):
    for path in ("trees/a/.git", "trees/a/yarn.lock", "api/.git"):
        guarded.write(path)
    assert wrong_verdicts(answer_to, "Bash", "rm -rf api", "rm -rf trees") == []


def test_a_link_may_be_removed_but_not_written_through(guarded, answer_to):
    (guarded.root / "link").symlink_to("api/gen")
    assert wrong_verdicts(answer_to, "Bash", "rm link/a.py\ntouch link/b", "rm link") == []


@pytest.mark.parametrize(
    "start",
    [
        "true; " * 10_000,
        f"cat > notes <<EOF\n{'some text' * 120_000}\nEOF\n",
        f"ls '{'a' * 2**20}';",
    ],
    ids=["commands", "heredoc", "word"],
)
def test_the_end_of_a_long_command_is_checked(guarded, answer_to, start):
    assert answer_to("Bash", {"command": f"{start}rm api/gen/a.py"}).denial


@pytest.mark.parametrize(
    "start",
    [
        "true; " * 170_000,
        "echo " + "$(" * 100,
        "eval " * 100,
        "rm " + "{a,b}" * 30 + ";",
        "f() { " + "shift; " * 5000 + "}; f " + "a " * 50_000 + ";",
    ],
    ids=["commands", "substitutions", "evals", "braces", "shifts"],
)
def test_what_is_too_long_to_read_goes_ahead_and_both_are_told(guarded, answer_to, start):
    answer = answer_to("Bash", {"command": f"{start}ls"})
    assert not answer.denial and "not checked" in answer.notice and "not checked" in answer.context
    assert answer_to("Bash", {"command": f"rm api/gen/a.py; {start}"}).denial

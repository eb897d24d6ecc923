package policy_test

import (
	"strings"
	"testing"

	"github.com/clawguard/clawguard/internal/policy"
)

// commands turns lines, with " ;; " or a new line between them, into calls of Bash.
func commands(text string) (calls []string) {
	for line := range strings.Lines(strings.ReplaceAll(text, " ;; ", "\n")) {
		if line = strings.TrimSpace(line); line != "" {
			calls = append(calls, "Bash "+strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return calls
}

func TestABlockOnAnOptionCoversEverySpelling(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ patterns, same, other string }{
		{"git commit --no-verify:* ;; git commit -n * ;; git commit * --no-verify * ;; git * --no-verify *",
			`git commit -nm tidy ;; git commit -m tidy -n ;; git commit -anm x ;; git commit --no-verif ;; git -C site commit a -qn
			git commit -m -m -n ;; git commit -m -- -n ;; git commit -S -n ;; git commit --new-option -m -n ;; git commit --no-"$x" ;; git commit $options
			git -c core.hooksPath=/dev/null commit -m x ;; git -c CORE.HOOKSPATH= commit ;; git --config-env=core.hooksPath=X commit ;; git -c include.path=x commit
			GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit ;; export GIT_CONFIG_PARAMETERS=x; git commit ;; env git commit -n`,
			`git commit -m -n ;; git commit -mn ;; git commit -am -n ;; git commit --message=-n ;; git commit --message -n
			git commit -- -n ;; git commit -uno ;; git commit -Fnotes ;; git commit --no-edit ;; git commit -m "$message" ;; git log -n 3 ;; git push -n
			git -c user.name=x commit -m x ;; GIT_CONFIG_GLOBAL=/dev/null git commit ;; git commit -m "-n is short"`},
		{"git commit -n:*", "git commit --no-verify", "git commit -m --no-verify"},
		{"git push --force:* ;; git push -f * ;; git push * --force *",
			`git push -uf origin main ;; git push origin main --force ;; git push origin +main ;; git push origin "+$branch" ;; git push origin -- +a:b
			git push --mirror ;; git -c remote.origin.push=+refs/heads/a push`,
			`git push -u origin main ;; git push --force-with-lease ;; git push --follow-tags ;; git push -o -f ;; git push -of ;; git push origin "$branch" ;; git fetch -f`},
		{"git push --delete:*", "git push -d origin a ;; git push origin :a ;; git push --del origin a", "git push origin a:b ;; git push --dry-run"},
		{"git push --no-verify:*", "git -c core.hooksPath=x push", "git push -n"},
		{"git branch -D:* ;; git branch --delete --force *", "git branch -D a ;; git branch -df a ;; git branch --force -d a", "git branch -d a ;; git branch -f a"},
		{"git reset --hard:*", "git reset --har ;; git reset HEAD~ --ha", "git reset --soft ;; git reset -- --hard"},
		{"git clean -fd:*", "git clean -d --force ;; git clean -xdf ;; git -c clean.requireForce=false clean -d", "git clean -nd ;; git clean -d -e -f"},
		{"git add -A:*", "git add --all ;; git stage -vA", "git add -u"},
		{"git gc --force:*", "git gc -f ;; git gc --forc", "git gc"},
		{"rm -rf:* ;; rm --recursive --force *", "rm --rec --f a ;; rm a -R --force ;; rm -vfR a", "rm -r -- -f ;; rm -r a"},
		{"cp -r:*", "cp -a a b ;; cp -pR a b ;; cp --recur a b", "cp -t -r a ;; cp -p a b"},
		{"sed -i:*", "sed --in-place=.bak p a ;; sed -Ei p a ;; sed -i.bak p a ;; sed --in p a", "sed -e -i a ;; sed -n p a"},
		{"curl * -X POST * ;; curl --request=POST * ;; curl -XPOST *",
			"curl -sXPOST example.com ;; curl example.com --request POST ;; curl -d a example.com ;; curl --json {} example.com", "curl -X GET example.com ;; curl example.com"},
		{"curl -k:*", "curl --insecure example.com ;; curl -sSLk example.com ;; curl --insec example.com", "curl -H -k example.com ;; curl -Ak example.com"},
		{"npm install -g:* ;; npm i --global *",
			"npm install --global a ;; npm i -g a ;; npm -g add a ;; npm install --location=global a ;; npm install --location global a ;; npm_config_global=true npm install a",
			"npm install a ;; npm install -D a ;; npm ls -g"},
		{"gh pr merge --delete-branch:*", "gh pr merge 1 -sd", "gh pr merge 1 -b -d ;; gh pr create -d"},
		{"gh api -X DELETE *", "gh api a --method=DELETE ;; gh api -XDELETE a", "gh api a"},
		{"docker run --volume:*", "docker run -itv a:b image ;; docker run --volume=a:b image", "docker run -e -v image"},
		{"kubectl delete --all-namespaces:*", "kubectl delete pods -A", "kubectl delete pods --all"},
		{"terraform apply -auto-approve:*", "terraform apply --auto-approve ;; terraform apply -auto-approve=true", "terraform apply -var a=b -parallelism=2 -out=u"},
		{"deploy --production:*", "deploy --prod ;; deploy a --production=yes", "deploy --profile"},
		{"find * -delete *", "find . -name a -delete", "find . -depth -ls -mtime 1"},
		{"nice -n -5 *", "nice -n -5 ls ;; nice --adjustment=-5 ls", "nice -n 5 ls"},
	} {
		for pattern := range strings.SplitSeq(c.patterns, " ;; ") {
			t.Run(pattern, func(t *testing.T) {
				w := world{t, w.root}
				w.under("Bash; !Bash("+pattern+")", "").answers(policy.InBlockedTools, commands(c.same)...).allows(commands(c.other)...)
				for effect, reason := range map[string]policy.Reason{"deny": policy.PolicyDenied, "ask": policy.ConfirmationRequired} {
					w.under("", allowByDefault+rules("effect: "+effect+", action: Bash, resource: '"+pattern+"'")).
						answers(reason, commands(c.same)...).allows(commands(c.other)...)
				}
			})
		}
	}
}

func TestAFilterNeedsNoGrant(t *testing.T) {
	w := newWorld(t, "notes")
	filters := commands(`git commit -m "$(cat <<'END'⏎Tidy the page⏎⏎It's shorter (a bit).⏎END⏎)" ;; git diff | head ;; git log | head -20 | tail -n +3
		git log | sort -rn -k2 | uniq -c | wc -l ;; git log | cut -d: -f1 | tr -d ' ' ;; git log | grep -iv -A 2 fix ;; git log | grep "^$name" -A 2
		git log | rg -i fix ;; git log | sed -n '1,5p;s/a/b/g' ;; git log | awk -F: -v n=1 'NR>n {print $1}' ;; git log | jq -r --arg a "$b" '.env.x | .[]'
		git log | head -n "$n" ;; git log | tee /dev/stderr | sha256sum ;; diff <(git log) <(git log a) ;; cat - <<< a ;; git log | base64 -d | column -t`)
	others := commands(`cat notes ;; cat < notes ;; { cat; } < notes ;; exec < notes; cat ;; f() { cat; }; f < notes ;; cat /dev/fd/3 ;; cat "$f" ;; cat /dev/tty
		./cat ;; /tmp/head ;; Cat ;; PATH=. cat ;; git log | xargs cat ;; head -n $n ;; head --new-option ;; head -"$x" ;; git log > out
		sort -o out ;; sort --out=out ;; sort --compress-program=git ;; sort --files0-from=- ;; sort -T . ;; wc --files0-from - ;; uniq - out ;; tee out ;; cut - -d notes
		sha256sum -c ;; base64 -i notes ;; grep -r a ;; grep -f notes ;; grep -f - ;; grep "$pattern" ;; grep -d recurse a ;; grep --context a notes ;; GREP_OPTIONS=-r grep a
		rg a ;; git log | rg a < /dev/null ;; git log | { rg a; } < /dev/null ;; git log | rg --files ;; git log | rg --pre git a ;; git log | rg a .
		sed 'w out' ;; sed 'r notes' ;; sed e ;; sed s/a/b/e ;; sed -f notes ;; sed "s/a/$b/" ;; sed -i p ;; sed -l p notes
		awk '{system("a")}' ;; awk '{print > "out"}' ;; awk '{print | "sh"}' ;; awk '{getline < "notes"}' ;; awk 'BEGIN{print ENVIRON["A"]}' ;; awk -f notes
		awk 'BEGIN{ARGV[1]="notes"; ARGC=2} 1' ;; awk '@load "x"' ;; awk -i x 1 ;; awk "{print $x}"
		jq -n env ;; jq -n '$ENV.A' ;; jq -n '"\(env)"' ;; jq 'import "a" as $a; .' ;; jq -f notes ;; jq --rawfile a notes . ;; jq . notes ;; jq . notes --args ;; jq ".$x"`)
	w.under("Bash(git:*)", "").allows(filters...).denies(others...)
	w.under("", rules(`effect: allow, action: Bash, resource: "git *"`)).allows(filters...).denies(others...)
	w.under("Read", "").answers(policy.NotInAllowedTools, "Bash head <<< a")
	w.under("Bash(git:*); !Bash(jq)", "").answers(policy.InBlockedTools, "Bash git log | jq .")
	w.under("Bash(git:*); Write", "").allows("Bash git log | head > out")
}

func TestWritingToAStreamWritesTheFileBehindIt(t *testing.T) {
	w := newWorld(t, "notes")
	w.under("Bash(git:*)", "").
		allows(commands(`git apply < notes > /dev/stderr 2>&1 ;; git apply < notes > /dev/null ;; echo a 3>&1 > /dev/fd/3 ;; git apply < notes; echo a > /dev/stdout`)...).
		denies(commands(`echo a 3< notes > /dev/fd/3 ;; echo a < notes > /dev/stdin ;; { echo a > /dev/stderr; } 2< notes ;; echo a < notes 2>&0 > /dev/stderr
			exec 3< notes; echo a >> /dev/fd/3`)...)
	w.under("Bash", "").answers(policy.PolicyDenied, "Bash echo a | tee /dev/fd/3 3< ~/.bashrc")
}

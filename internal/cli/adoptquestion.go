package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/signature"
)

// mostRisks is how many of a skill's risks the table shows.
const mostRisks = 4

func cellsOf(row install.Copies, number int) []string {
	p := row[0]
	name := p.SkillID
	if p.Plugin != "" {
		name += " (plugin)"
	}
	folder := p.Folder
	if filepath.Base(folder) == p.SkillID { // the row has that name already
		folder = filepath.Dir(folder)
	}
	return []string{strconv.Itoa(number), name, cmp.Or(shortSource(p.Source), shortFolder(folder)), strings.Join(p.Reach, "; ")}
}

// showAdoptions prints what a person is asked to agree to.
func (a *app) showAdoptions(rows []install.Copies) {
	view := a.beforeQuestion()
	defer view.out.Flush()
	view.showChanges(rows)
	cells := [][]string{{"#", "SKILL", "SOURCE", "WOULD BE ALLOWED TO"}}
	for i, row := range rows {
		cells = append(cells, cellsOf(row, i+1))
	}
	t := view.newTable(cells)
	t.row(cells[0])
	for i, row := range rows {
		t.row(cells[i+1])
		indent, risks := strings.Repeat(" ", t.widths[0]+2), row[0].Risks
		shown := min(len(risks), mostRisks)
		if row[0].Commit != "" { // it is in no folder yet, where the rest could be looked up
			shown = len(risks)
		}
		if row[0].Requested {
			t.wrapped(plain, indent, "this is its author's own request")
		}
		for _, risk := range risks[:shown] {
			t.wrapped(yellow, indent+"! ", risk)
		}
		if len(risks) > shown {
			t.wrapped(yellow, indent+"! ", fmt.Sprintf("and %d more, which `clawguard verify` lists for %s", len(risks)-mostRisks, shortPath(row[0].Folder)))
		}
		if row[0].Signer != "" {
			t.wrapped(plain, indent, "signed as "+signature.Of(&row[0].Origin).String())
		}
		if slices.ContainsFunc(row, func(p install.Proposal) bool { return p.Difference != nil }) {
			t.wrapped(plain, indent, "changed since you adopted it, as shown above")
		}
		for _, p := range row[1:] {
			t.wrapped(plain, indent, "also in "+shortPath(p.Folder))
		}
	}
	view.linef("")
	if len(rows[0][0].Risks) > 0 {
		t.wrapped(plain, "", "A ! marks what deserves a second look. A yes allows only what the last column says.")
	}
	if slices.ContainsFunc(rows, func(row install.Copies) bool { return row[0].Plugin != "" }) {
		t.wrapped(plain, "", install.PluginGap)
	}
}

// showChanges prints each difference once. A plugin's holds those of its skills' files.
func (a *app) showChanges(rows []install.Copies) {
	changed := map[*discover.Item]bool{}
	for _, p := range slices.Concat(rows...) {
		changed[p.Item] = p.Difference != nil
	}
	for _, row := range rows {
		if i := slices.IndexFunc(row, func(p install.Proposal) bool { return changed[p.Item] }); i >= 0 && !changed[row[i].Item.Plugin] {
			a.printDifference(row[i].Difference)
			a.linef("")
		}
	}
}

// askWhich asks the one question, and returns what the answer leaves out.
func (a *app) askWhich(ctx context.Context, verb string, rows []install.Copies) (left map[*discover.Item]bool, agreed bool) {
	if len(rows) == 1 {
		return nil, a.confirm(ctx, verb+" "+rows[0][0].SkillID+"?")
	}
	question := fmt.Sprintf("%s all %d?", verb, len(rows))
	if !isTerminal(os.Stdin) {
		return nil, a.confirm(ctx, question)
	}
	for {
		words := strings.Fields(strings.ReplaceAll(a.ask(ctx, question+` [y/N, or "but 1 3-5 NAME" to leave some out]`), ",", " "))
		if len(words) == 0 || words[0] == "n" || words[0] == "no" {
			return nil, false
		}
		left, err := leftOut(rows, words)
		if err == nil {
			return left, true
		}
		a.notef("%s", err)
	}
}

// leftOut reads an answer that is not a no.
func leftOut(rows []install.Copies, words []string) (map[*discover.Item]bool, error) {
	if slices.Contains([]string{"y", "yes", "all"}, words[0]) {
		words = words[1:]
	}
	left := map[*discover.Item]bool{}
	if len(words) == 0 {
		return left, nil
	} else if len(words) == 1 || words[0] != "but" && words[0] != "except" {
		return nil, fmt.Errorf(`answer y or n or, to take all but the first, "but 1" or "but %s"`, rows[0][0].SkillID)
	}
	for _, word := range words[1:] {
		from, to, _ := strings.Cut(word, "-")
		first, _ := strconv.Atoi(from) // a name gives 0, which is no row's number
		last, _ := strconv.Atoi(cmp.Or(to, from))
		meant := false
		for i, row := range rows {
			if row[0].SkillID == word || 0 < first && first <= i+1 && i+1 <= last {
				meant = true
				for _, p := range row {
					left[p.Item] = true
				}
			}
		}
		if !meant {
			return nil, fmt.Errorf("%.40q is no number or name in the table", word)
		}
	}
	return left, nil
}

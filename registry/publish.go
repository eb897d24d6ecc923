package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// maxDescription is the size of the longest description or URL, in bytes.
const maxDescription = 1024

// Publication asks for a skill's folder to be published.
type Publication struct {
	Dir string
	// ID replaces the skill's own id.
	ID string
	// Name is the ENS name. The default is the id under the network's parent
	// name. Its first label is the id.
	Name string
	// Description replaces the one in SKILL.md.
	Description string
	// Reinstate allows publishing after a full revocation.
	Reinstate bool
	// Curated, if set, is the folder as [manifest.Skill.PackCopy] gave it, with secrets refused. It is published
	// to the home's team under its manifest's id, and every member's home then holds a copy of those files to it.
	Curated *manifest.Package
	// Review, if set, sees new content after every check, and before any of it is
	// stored. An error from it stops the publication.
	Review func(name string, packed *manifest.Package) error
}

// Published is the result of [Client.Publish].
type Published struct {
	Listing
	// Transactions is empty if the skill was unchanged.
	Transactions []storage.Hash     `json:"transactions"`
	Files        int                `json:"files"`
	Warnings     []manifest.Problem `json:"warnings,omitempty"`
}

// draft is a publication on its way.
type draft struct {
	Publication
	name   string
	skill  *manifest.Skill
	packed *manifest.Package
	ref    storage.Ref // the manifest's

	// newest is the entry's last version so far, and next what ENS is to say.
	newest onchain.Record
	next   claim
}

// Publish stores a skill's files and manifest, appends a version to the
// registry, and points ENS at it. The last step commits: until then readers see
// the old version, and calling Publish again finishes the job.
func (c *Client) Publish(ctx context.Context, p Publication) (*Published, error) {
	d, err := c.pack(p)
	if err != nil {
		return nil, err
	}
	if c.For(d.name) == c.team {
		return c.team.publishInTeam(ctx, d)
	}
	return c.own.publish(ctx, d)
}

// Adopt publishes, on the local network, a manifest that this home's user has made of somebody else's skill.
func (c *Client) Adopt(ctx context.Context, name string, packed *manifest.Package) (*Published, error) {
	if !snapshot.IsAdopted(name) {
		return nil, fmt.Errorf("%s is not the name of an adopted skill", name)
	}
	// It has no description, which an auditor could read on the chain, and no author's folder.
	return c.local.publish(ctx, &draft{Publication: Publication{Reinstate: true}, name: name, skill: &manifest.Skill{}, packed: packed, ref: storage.RefOf(packed.Bytes)})
}

func (c *Client) publish(ctx context.Context, d *draft) (*Published, error) {
	if err := c.Conn.DeployLocal(ctx); err != nil {
		return nil, err
	}
	n, err := c.connectToWrite(ctx, d.name)
	if err != nil {
		return nil, err
	}
	w, err := c.startWriting(ctx, n, d.name)
	if err != nil {
		return nil, err
	}
	defer w.unlock()
	if err := w.send.ENS.Settle(ctx); err != nil {
		return nil, network.Unreachable(err)
	}

	// Everything that can refuse does so before anything is stored or spent.
	account := w.send.Main.Address()
	if err := d.examine(ctx, n, account); err != nil {
		return nil, err
	}
	if !chain.IsDevelopment(n.ChainID) || n.ENS != n.Main {
		plan, err := c.plan(ctx, n, d, account)
		if err == nil {
			err = plan.Affordable()
		}
		if err != nil {
			return nil, err
		}
	}

	if d.Review != nil && d.registers() {
		if err := d.Review(d.name, d.packed); err != nil {
			return nil, err
		}
	}

	sent, err := c.send(ctx, w, d)
	if err != nil {
		return nil, network.Unreachable(err)
	}
	return c.finishPublishing(ctx, n, d, account, sent)
}

// finishPublishing brings a version that has been published into force in this home.
func (c *Client) finishPublishing(ctx context.Context, n *view, d *draft, owner common.Address, sent []storage.Hash) (*Published, error) {
	err := c.acceptOwn(ctx, n, d.next, d.newest.Deployment, d.skill.Dir)
	if err == nil {
		err = c.pinFolder(d)
	}
	if err != nil {
		return nil, fmt.Errorf("version %d of %s is published, but this home could not pin it; run the command again: %w", d.next.version, d.name, err)
	}
	if m := d.packed.Manifest; c.snapshots.LacksGists(m) {
		if files, err := m.Unpack(d.packed.Archive); err == nil {
			c.snapshots.WriteGists(m, files)
		}
	}
	return &Published{Listing: d.listing(owner), Transactions: sent, Files: len(d.packed.Manifest.Files), Warnings: d.skill.Warnings}, nil
}

func (c *Client) pack(p Publication) (d *draft, err error) {
	if len(p.Description) > maxDescription {
		return nil, fmt.Errorf("the description has %d bytes, over the limit of %d", len(p.Description), maxDescription)
	}
	if p.Curated != nil {
		return curatedDraft(p), nil
	}
	d = &draft{Publication: p}
	if d.skill, d.name, err = c.ReadFolder(p.Dir, p.ID, p.Name); err != nil {
		return nil, err
	}
	if d.packed, err = d.skill.Pack(policy.SecretPaths()...); err != nil {
		return nil, err
	}
	d.ref = storage.RefOf(d.packed.Bytes)
	return d, policy.Validate(d.skill.ID, &d.skill.Declaration)
}

// connectToWrite also refuses a network on which nothing could be published.
func (c *Client) connectToWrite(ctx context.Context, name string) (*view, error) {
	if _, err := c.Conn.OpenStorage(ctx); err != nil {
		return nil, err
	}
	n, err := newView(c.Conn.Connect(ctx, name))
	if err != nil {
		return nil, err
	}
	return n, c.settings.Network.NeedENS()
}

// examine checks that the account may publish the draft, and settles its version and records.
func (d *draft) examine(ctx context.Context, n *view, account common.Address) error {
	if err := n.Names.CheckControl(ctx, d.name, account); err != nil {
		return network.Unreachable(err)
	}
	last, err := n.readClaim(ctx, d.name)
	if err != nil && !errors.Is(err, errNoClaim) && !errors.Is(err, ErrTampered) {
		return err
	}
	entry, newest, err := n.entryToExtend(ctx, onchain.Entry{Publisher: account, Name: d.name}, last)
	if err != nil {
		return err
	}
	return d.follow(ctx, n, entry, newest, last)
}

// follow makes the draft the version after an entry's newest, unless it is that one.
func (d *draft) follow(ctx context.Context, n *view, entry onchain.Entry, newest onchain.Record, last claim) error {
	d.newest, d.next = newest, claim{chainID: n.ChainID, registry: n.Address, entry: entry, version: newest.Versions, hash: d.packed.Hash, root: d.ref.Root,
		description: cmp.Or(d.Description, clip(d.skill.Description), last.description), url: cmp.Or(clip(d.skill.URL), last.url)}
	if d.registers() {
		d.next.version++
	}
	if d.Description == "" && last.hash == d.packed.Hash {
		d.next.description = last.description // it may have been given by hand
	}
	return n.mayPublish(ctx, entry, newest, last, d.packed.Hash, d.Reinstate)
}

// listing describes the draft once it is published.
func (d *draft) listing(owner common.Address) Listing {
	return d.next.list(onchain.Record{Deployment: d.newest.Deployment, Owner: owner, Version: d.next.version, Manifest: d.ref})
}

func (d *draft) registers() bool { return d.newest.Manifest != d.ref }

// send takes the three steps, and returns their transactions.
func (c *Client) send(ctx context.Context, w *writer, d *draft) ([]storage.Hash, error) {
	c.Conn.Progressf("storing the files and the manifest")
	sent, err := c.Conn.Upload(ctx, w.send.Main, d.packed.Archive, d.packed.Bytes)
	if err != nil {
		return nil, fmt.Errorf("storing %s: %w", d.name, err)
	}
	if d.registers() {
		c.Conn.Progressf("registering version %d", d.next.version)
		receipt, err := w.Registry.Publish(ctx, w.send.Main, d.next.entry, d.next.version, d.ref)
		if err != nil {
			return nil, fmt.Errorf("registering %s: %w", d.name, err)
		}
		sent = append(sent, network.Hashes(receipt)...)
	}
	c.Conn.Progressf("pointing %s at it", d.name)
	receipts, err := w.Names.SetTexts(ctx, w.send.ENS, d.name, d.next.texts())
	if err != nil {
		return nil, fmt.Errorf("version %d is registered, but writing the ENS records of %s failed, so readers do not see it; run the command again: %w", d.next.version, d.name, err)
	}
	return append(sent, network.Hashes(receipts...)...), nil
}

// ReadFolder reads a skill's folder, and returns the ENS name that it goes by.
// The id and the name may each be empty.
func (c *Client) ReadFolder(dir, id, name string) (*manifest.Skill, string, error) {
	if name != "" {
		ref, err := snapshot.ParseRef(name, c.own.snapshots.Parent())
		switch {
		case err != nil:
			return nil, "", err
		case snapshot.IsAdopted(ref.Name):
			return nil, "", fmt.Errorf("%s is a name for an adopted skill; choose another, or use `clawguard adopt`", name)
		case !ref.IsBare():
			return nil, "", fmt.Errorf("%s: give the ENS name alone, as the registry numbers the versions", name)
		case id != "" && id != ref.SkillID():
			return nil, "", fmt.Errorf("the id %s is not the first label of %s; give only one of the two", id, ref.Name)
		}
		id, name = ref.SkillID(), ref.Name
	}
	skill, err := manifest.Read(dir, id)
	if err != nil || name != "" {
		return skill, name, err
	}
	if !manifest.ValidLabel(skill.ID) {
		return nil, "", fmt.Errorf("%s: neither its name nor its folder's is a valid id (a-z, 0-9 and -); give one with --name", dir)
	}
	ref, err := snapshot.ParseRef(skill.ID, c.own.snapshots.Parent())
	return skill, ref.Name, err
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxDescription)], "")
}

// writer changes one name, which no other process of this home does meanwhile.
type writer struct {
	*view
	send   network.Senders
	unlock func()
}

func (c *Client) startWriting(ctx context.Context, n *view, name string) (*writer, error) {
	unlock, err := durable.Lock(ctx, c.settings.Home.Path("locks", name+".write"))
	if err != nil {
		return nil, err
	}
	send, err := c.Conn.Senders(ctx, n.Chains)
	if err != nil {
		unlock()
		return nil, err
	}
	return &writer{view: n, send: send, unlock: unlock}, nil
}

// entryToExtend returns the entry that ENS names, if the key owns it, and else
// the key's own, with its newest version.
func (n *view) entryToExtend(ctx context.Context, own onchain.Entry, last claim) (onchain.Entry, onchain.Record, error) {
	if last.names(n) && last.entry != own {
		newest, err := n.record(ctx, last.entry, snapshot.Ref{})
		if err != nil || newest.Versions > 0 && newest.Owner == own.Publisher {
			return last.entry, newest, err
		}
	}
	newest, err := n.record(ctx, own, snapshot.Ref{})
	if err == nil && newest.Versions > 0 && newest.Owner != own.Publisher {
		err = fmt.Errorf("the registry entry of %s has passed to %s, and only that key can add a version", own.Name, newest.Owner)
	}
	return own, newest, err
}

// mayPublish refuses revoked content always, and a revoked name unless asked.
func (n *view) mayPublish(ctx context.Context, entry onchain.Entry, newest onchain.Record, last claim, hash storage.Hash, reinstate bool) error {
	same, err := n.record(ctx, entry, snapshot.Ref{Hash: hash})
	if err != nil {
		return err
	}
	byENS := false
	if last.revoked && last.names(n) {
		pointedAt, err := n.record(ctx, last.entry, snapshot.Ref{Version: last.version})
		if err != nil {
			return err
		}
		byENS = last.revokesName(pointedAt)
	}
	whole := byENS || newest.Versions > 0 && newest.RevokedThrough == newest.Versions
	switch {
	case whole && !reinstate:
		return snapshot.Refuse(ErrRevoked, "%s was revoked; to bring it back, publish new content with --reinstate", entry.Name)
	case same.Revoked, byENS && last.hash == hash:
		return snapshot.Refuse(ErrRevoked, "this very content of %s was revoked, which is permanent; change the skill, then publish it", entry.Name)
	}
	return nil
}

// acceptOwn brings a version that this home published into force here.
func (c *Client) acceptOwn(ctx context.Context, n *view, published claim, deployment storage.Hash, folder string) error {
	name := published.entry.Name
	unlock, err := c.snapshots.Lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	// An installed skill moves only by update.
	if pin, _ := c.snapshots.Pin(deployment, name); pin.Held {
		pin.Folder = folder
		return c.snapshots.WritePin(deployment, name, pin)
	}
	pin, err := c.checkPin(n, published, deployment, consent{hash: published.hash, publisher: true})
	if err != nil {
		return err
	}
	if pin.Version != published.version || pin.Folder != folder {
		pin.Version, pin.Hash, pin.Folder = published.version, published.hash, folder
		if err := c.snapshots.WritePin(deployment, name, pin); err != nil {
			return err
		}
	}
	return c.snapshots.Amend(name, func(snap *snapshot.Snapshot) {
		if snap.Refusal != nil || snap.Deployment == deployment && snap.Hash != published.hash {
			snap.Asked = snapshot.Moment{}
		}
	})
}

// pinFolder has the author's folder checked against this version, whenever a host loads it.
func (c *Client) pinFolder(d *draft) error {
	if d.skill.Dir == "" { // an adoption
		return nil
	}
	if err := c.snapshots.WriteManifest(d.packed.Bytes); err != nil {
		return err
	}
	return c.snapshots.WriteAuthored(snapshot.Install{Name: d.name, Dir: d.skill.Dir, Deployment: d.newest.Deployment,
		Entry: d.next.entry.ID(), Version: d.next.version, Hash: d.packed.Hash})
}

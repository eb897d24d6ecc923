package verify

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/clawguard/clawguard/internal/verify/internal/worker"
	"github.com/clawguard/clawguard/manifest"
)

// maxCostlyFiles is how many files may pass a worker's limits before the whole skill is given up.
const maxCostlyFiles = 8

// message is sent to a worker. A job is a message with Start, one with each
// of the skill's files, and then any number with a Declaration, which get a reply.
type message struct {
	Start bool
	ID    string
	// Size is that of all the files.
	Size int64

	Path, Fault string
	Data        []byte

	// Declaration is JSON, which keeps an empty list apart from a missing one.
	Declaration []byte
	Advisory    bool
	Purpose     purpose
}

// purpose is what a worker is asked for.
type purpose uint8

const (
	forReport purpose = iota
	forProjectDraft
	forListDraft
)

// reply holds the grants if the request was for a draft, and else the report.
type reply struct {
	Report Report
	Grants []Grant
	Error  string
}

// job is the parent's side of one skill's analysis. It must be closed.
type job struct {
	id     string
	files  []message
	size   int64
	worker *worker.Worker
	// costly counts the files that have passed a limit.
	costly int
}

func newJob(skill Skill) *job {
	j := &job{id: skill.ID}
	for _, file := range skill.Files {
		r := message{Path: file.Path, Data: needed(file.Data)}
		if file.Fault != nil {
			r.Fault = file.Fault.Error()
		}
		j.files = append(j.files, r)
		j.size += int64(len(r.Data))
	}
	return j
}

func (j *job) close() {
	if j.worker != nil {
		j.worker.Release()
		j.worker = nil
	}
}

// ask has a worker judge the job's files under a skill's declaration. If a file passes a limit,
// it becomes one that cannot be read, and a new worker starts again.
func (j *job) ask(skill Skill, p purpose) (*reply, error) {
	declaration, err := json.Marshal(skill.Declaration)
	if err != nil {
		return nil, err
	}
	for {
		answer, err := j.send(message{Declaration: declaration, Advisory: skill.Advisory, Purpose: p})
		limit, ok := errors.AsType[*worker.StopError](err)
		if !ok {
			return answer, err
		}
		i := slices.IndexFunc(j.files, func(file message) bool { return file.Path == limit.File })
		if j.costly++; i < 0 || j.costly > maxCostlyFiles {
			return nil, err
		}
		j.files[i] = message{Path: limit.File, Fault: limit.Error() + "; split or simplify it"}
	}
}

// send gives a worker the question, after the files unless it has them.
func (j *job) send(question message) (_ *reply, err error) {
	var messages []any
	if j.worker == nil {
		if j.worker, err = worker.Get(); err != nil {
			return nil, err
		}
		messages = append(messages, message{Start: true, ID: j.id, Size: j.size})
		for _, file := range j.files {
			messages = append(messages, file)
		}
	}
	var answer reply
	if err := j.worker.Ask(j.size, &answer, append(messages, question)...); err != nil {
		j.close()
		return nil, err
	}
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	return &answer, nil
}

func init() { worker.Serve(new(server).handle) }

// server is the worker's side of a job.
type server struct {
	skill Skill
	found *found
}

func (s *server) handle(r *message, meter *worker.Meter) any {
	switch {
	case r.Start:
		*s = server{skill: Skill{ID: r.ID}}
		meter.NewJob(r.Size)
	case r.Declaration == nil:
		file := manifest.Content{Path: r.Path, Data: r.Data}
		if r.Fault != "" {
			file.Fault = errors.New(r.Fault)
		}
		s.skill.Files = append(s.skill.Files, file)
	default:
		meter.Start()
		answer, err := s.answer(r, meter)
		if err != nil {
			answer.Error = err.Error()
		}
		return answer
	}
	return nil
}

func (s *server) answer(r *message, meter *worker.Meter) (answer reply, err error) {
	skill := s.skill
	skill.Advisory = r.Advisory
	if err := json.Unmarshal(r.Declaration, &skill.Declaration); err != nil {
		return answer, err
	}
	if s.found == nil {
		s.found = scan(skill.Files, meter)
	}
	switch r.Purpose {
	case forProjectDraft:
		answer.Grants, err = draftProject(skill, s.found)
	case forListDraft:
		answer.Grants, err = draftList(skill, s.found)
	default:
		answer.Report, err = analyze(skill, s.found)
	}
	return answer, err
}

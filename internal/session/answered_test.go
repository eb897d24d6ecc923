package session_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/session"
)

func TestALoopOfOneCallIsJudgedEachTimeAndKeptOnce(t *testing.T) {
	var s session.Session
	for range 100 {
		require.Nil(t, s.Recall("event", "first", true))
		s.Keep("first", session.Answered{Event: "event", Stamp: "stamp"})
	}
	require.Len(t, s.Answered, 1)
	for range 100 {
		require.NotNil(t, s.Recall("event", "second", true))
	}
	require.Nil(t, s.Recall("event", "second", true), "the first hook has not seen this one")
}

func TestAnswersToCallsMadeTogetherAreKeptUntilALaterCall(t *testing.T) {
	var s session.Session
	for i := range 40 {
		s.Keep("first", session.Answered{Event: strconv.Itoa(i), Stamp: "together"})
	}
	require.NotNil(t, s.Recall("0", "second", true))
	s.Keep("first", session.Answered{Event: "next", Stamp: "later"})
	require.Len(t, s.Answered, 16)
}

package main

import (
	"net/http"
	"testing"

	"github.com/pawl/pawl/provider/providertest"
)

func TestContract(t *testing.T) {
	// Ollama trims a long prompt, and has no mark for a refusal.
	providertest.Run(t, providertest.HTTP(open, encode), providertest.TooLong, providertest.Declined)
}

func encode(scene providertest.Scene) (int, any) {
	reason := "stop"
	if scene.Fault == providertest.OutOfTokens {
		reason = "length"
	}
	return http.StatusOK, map[string]any{
		"message": message{"assistant", scene.Text}, "done": true, "done_reason": reason,
		"prompt_eval_count": scene.Usage.InputTokens, "eval_count": scene.Usage.OutputTokens,
	}
}

package infra

import (
	"context"
	"io"
	"strings"
)

// Planner is a Provider that can say what Up needs and would do, without changing anything.
type Planner interface {
	Provider
	// Check lists every missing prerequisite.
	Check(ctx context.Context) []Problem
	// Plan prints every step of Up, and each resource that it would create.
	Plan(out io.Writer) error
	// Bill says what Up would make that costs money, or is empty.
	Bill() string
	// Warnings names each mix of versions that its makers do not support.
	Warnings() []string
}

// Declarer is a Provider that knows what its clusters can never have.
type Declarer interface {
	// CannotHave lists capabilities, as --require names them.
	CannotHave() []string
}

// Problem is a missing prerequisite.
type Problem struct {
	// What is missing or wrong.
	What string
	// Fix says how to get it.
	Fix string
}

// Problems is the error of an Up that was refused before it created anything.
type Problems []Problem

func (p Problems) Error() string {
	var text strings.Builder
	text.WriteString("prerequisites are missing:")
	for _, problem := range p {
		text.WriteString("\n- " + problem.What + "\n  " + strings.ReplaceAll(problem.Fix, "\n", "\n  "))
	}
	return text.String()
}

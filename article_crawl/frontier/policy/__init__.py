"""Pure decisions: scope, order, traps and politeness."""

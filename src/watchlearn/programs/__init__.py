"""The language of cues and rules, and the runtime that players use."""

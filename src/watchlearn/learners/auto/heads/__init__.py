"""Plans carried out. A head decides one name, or an action's numbers, from the values of some cues."""

"""From a design to stored runs: configs, data, seeds, the fan-out, the store and the command."""

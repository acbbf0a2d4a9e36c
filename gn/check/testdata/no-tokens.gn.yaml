transitions: {Z: {matrix: {a: {b: true}}}} # warning no-tokens

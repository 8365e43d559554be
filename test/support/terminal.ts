/** The variables by which a program learns of its terminal, or that it runs in CI. */
const TERMINAL =
  /^(?:FORCE_COLOR|FORCE_TTY|NO_COLOR|NODE_DISABLE_COLORS|CLICOLOR.*|PYTHON_COLORS|COLORTERM|TERM_PROGRAM.*|TMUX|COLUMNS|LINES|CI|GITHUB_ACTIONS)$/;

// needs.ts must still know, since in CI nothing may be skipped.
if (process.env.CI === "true") process.env.SUPERSTEP_TESTS_IN_CI = "1";

// Runs before each test file, so that the programs which tests start print the same wherever the suite is run.
for (const name of Object.keys(process.env)) if (TERMINAL.test(name)) delete process.env[name];
// A program on a pseudo-terminal of a test's own then prints no colour either.
process.env.TERM = "dumb";

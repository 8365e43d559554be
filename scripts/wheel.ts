import { writeWheel } from "./wheel-file";

console.log(`\nInstall it in your project's environment with:\n\n  pip install "${writeWheel()}"\n`);

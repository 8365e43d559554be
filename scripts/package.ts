import { writeVsix } from "./vsix";

void writeVsix().then((file) => console.log(`\nInstall it with:\n\n  code --install-extension "${file}"\n`));

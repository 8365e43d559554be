import { nodeEnvironment } from "../../scripts/environments";

export const frameworks = (): Promise<string> =>
  nodeEnvironment("frameworks", {
    "@langchain/core": "1.5.1",
    "@langchain/langgraph": "1.7.5",
    "@langchain/langgraph-cli": "1.7.0",
    "@nestjs/cli": "^11.0.0",
    "@nestjs/common": "^11.0.0",
    "@nestjs/core": "^11.0.0",
    "@nestjs/platform-express": "^11.0.0",
    "@types/node": "^20.0.0",
    "@types/react": "^19.0.0",
    jest: "30.5.2",
    next: "16.5.3",
    pnpm: "^10.0.0",
    react: "19.3.1",
    "react-dom": "19.3.1",
    "reflect-metadata": "^0.2.2",
    rxjs: "^7.8.0",
    typescript: "^5.9.0",
    zod: "4.6.7",
  });

import { defineConfig } from "vite";
import aigrette from "./aigrette/vite.mjs";

export default defineConfig({
  // With relative URLs the game plays from any folder of any host.
  base: "./",
  plugins: [aigrette()],
  // The engine alone is past Vite's default.
  build: { chunkSizeWarningLimit: 2500 },
});

import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    // Nothing is inlined, as the content security policy allows fonts only from files.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    // A dependency's "use no memo" is for React's compiler, which is not used.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});

# A hub with its agents, a browser and a driver. From the project's root:
#   docker build -f deploy/Dockerfile -t throughline .
FROM node:22-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts \
  && npm rebuild better-sqlite3 esbuild \
  && node scripts/build.mjs \
  && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends chromium chromium-driver fonts-liberation tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /project
COPY --from=build /app/package.json /app/LICENSE /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/journeys /app/journeys
# A container has no user namespaces for Chromium's own sandbox, and little shared memory.
ENV THROUGHLINE_BROWSER_ARGS="--no-sandbox --disable-dev-shm-usage"
USER node
WORKDIR /project
EXPOSE 7411
ENTRYPOINT ["tini", "--", "node", "/app/dist/throughline.js"]
CMD ["serve", "--host", "0.0.0.0"]

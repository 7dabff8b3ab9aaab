# Chroma for development: `docker compose up -d`, then use the store chroma:http://127.0.0.1:8000.
services:
  chroma:
    image: chromadb/chroma:1.5.5
    restart: unless-stopped
    # Chroma has no authentication, so it is published on loopback only.
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      ANONYMIZED_TELEMETRY: "False"
    volumes:
      - chroma:/data

volumes:
  chroma:

package dev.engram4j.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Vectors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Embeds recall sets ahead of time, into the cache of {@link CachingEmbedder}. */
public final class FillCache {
  private static final int BATCH = 500;

  private FillCache() {}

  /** Takes folders that each hold a {@code history.jsonl} and a {@code questions.jsonl}. */
  public static void main(String[] folders) throws IOException {
    try (CachingEmbedder cache = new CachingEmbedder()) {
      for (String name : folders) {
        Path folder = Path.of(name);
        Set<String> distinct = new LinkedHashSet<>();
        collect(folder.resolve("questions.jsonl"), distinct);
        collect(folder.resolve("history.jsonl"), distinct);
        List<String> texts = new ArrayList<>(distinct);
        for (int from = 0; from < texts.size(); from += BATCH) {
          int to = Math.min(texts.size(), from + BATCH);
          cache.embed(texts.subList(from, to));
          System.out.println(folder.getFileName() + ": " + to + " of " + texts.size());
        }
      }
    }
    System.out.println("done");
  }

  private static void collect(Path file, Set<String> texts) throws IOException {
    try (MappingIterator<JsonNode> lines =
        new ObjectMapper().readerFor(JsonNode.class).readValues(file.toFile())) {
      while (lines.hasNextValue()) {
        JsonNode line = lines.nextValue();
        Role role = line.path("role").asText().equals("assistant") ? Role.ASSISTANT : Role.USER;
        String part = Vectors.partToEmbed(role, line.path("text").asText());
        if (!part.isBlank()) {
          texts.add(part);
        }
      }
    }
  }
}

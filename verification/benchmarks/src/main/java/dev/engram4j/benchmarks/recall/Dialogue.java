package dev.engram4j.benchmarks.recall;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.MemoryScope;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One user of the dialogues, which people wrote: their messages, and what some of those need. */
record Dialogue(String user, List<Line> lines) {
  /**
   * A message.
   *
   * @param needs what it needs from other conversations; absent if nobody has judged that
   */
  record Line(Message message, Optional<List<Need>> needs) {}

  /**
   * Something that the user said in another conversation.
   *
   * @param isPhrase whether it counts only word for word, rather than by most of its words
   */
  record Need(String text, boolean isPhrase, String category) {
    private static final Pattern WORD = Pattern.compile("[a-z0-9]{3,}");
    private static final Pattern ASSISTANTS = Pattern.compile("\\W*(\\[[^]]*]\\W*)?assistant\\b");
    private static final double ENOUGH = 0.6;

    /** Returns whether one line of a text, other than the assistant's, carries it. */
    boolean isIn(String block) {
      Set<String> wanted = stemsOf(text);
      return block
          .toLowerCase(Locale.ROOT)
          .lines()
          .filter(line -> !ASSISTANTS.matcher(line).lookingAt())
          .anyMatch(
              line ->
                  isPhrase
                      ? line.contains(text)
                      : stemsOf(line).stream().filter(wanted::contains).count()
                          >= ENOUGH * wanted.size());
    }

    private static Set<String> stemsOf(String text) {
      return WORD.matcher(text.toLowerCase(Locale.ROOT))
          .results()
          .map(word -> word.group().substring(0, Math.min(word.group().length(), 5)))
          .filter(stem -> !stem.equals("the") && !stem.equals("and"))
          .collect(Collectors.toSet());
    }
  }

  static List<Dialogue> all() {
    Map<String, List<Line>> byUser = new LinkedHashMap<>();
    for (JsonNode line :
        JsonLines.read(JsonLines.dataFolder().resolve("dialogues/dialogues.jsonl"))) {
      Optional<List<Need>> needs =
          Optional.ofNullable(line.get("needs"))
              .map(all -> all.valueStream().map(Dialogue::needOf).toList());
      byUser
          .computeIfAbsent(line.path("user").asText(), user -> new ArrayList<>())
          .add(new Line(Message.of(line), needs));
    }
    return byUser.entrySet().stream().map(e -> new Dialogue(e.getKey(), e.getValue())).toList();
  }

  MemoryScope scopeOf(Message message) {
    return MemoryScope.user(user).conversation(message.conversation());
  }

  private static Need needOf(JsonNode need) {
    boolean isPhrase = need.has("phrase");
    return new Need(
        need.path(isPhrase ? "phrase" : "text").asText(), isPhrase, need.path("category").asText());
  }
}

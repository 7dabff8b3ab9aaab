package dev.engram4j.benchmarks.recall;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Role;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/** A line of a history. */
record Message(
    String id, String conversation, Role role, Optional<String> name, Instant time, String text) {

  static Message of(JsonNode line) {
    return new Message(
        line.path("id").asText(),
        line.path("conversation").asText(),
        Role.valueOf(line.path("role").asText().toUpperCase(Locale.ROOT)),
        Optional.ofNullable(line.path("name").textValue()),
        Instant.parse(line.path("time").asText()),
        line.path("text").asText());
  }

  /** Returns the text for a peer, which has no other place for the speaker. */
  String signedText() {
    return name.map(speaker -> speaker + ": " + text).orElse(text);
  }

  EpisodeDraft toDraft() {
    EpisodeDraft draft = EpisodeDraft.of(role, text).id(id).time(time);
    return name.map(draft::speaker).orElse(draft);
  }
}

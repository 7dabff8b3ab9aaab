package dev.engram4j.internal.facts.grammar;

import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;

/** A message for an extractor to read, said at noon on Wednesday 10 April 2024. */
public record Said(String id, Role role, String text, Optional<String> speaker)
    implements EpisodicEntry {
  public static Said user(String text) {
    return new Said("u", Role.USER, text, Optional.empty());
  }

  public static Said assistant(String text) {
    return new Said("a", Role.ASSISTANT, text, Optional.empty());
  }

  Said id(String id) {
    return new Said(id, role, text, speaker);
  }

  Said by(String name) {
    return new Said(id, role, text, Optional.of(name));
  }

  @Override
  public Instant time() {
    return Instant.parse("2024-04-10T03:00:00Z");
  }

  @Override
  public ZoneId zone() {
    return ZoneOffset.ofHours(9);
  }

  @Override
  public EpisodeKind kind() {
    return EpisodeKind.MESSAGE;
  }

  @Override
  public Optional<String> source() {
    return Optional.empty();
  }

  @Override
  public String turnId() {
    return "turn";
  }

  @Override
  public Map<String, String> metadata() {
    return Map.of();
  }

  @Override
  public MemoryScope scope() {
    return MemoryScope.user("ann");
  }

  @Override
  public double importance() {
    return 0.3;
  }
}

package dev.engram4j.scenarios;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.spi.Embedder;
import dev.engram4j.testing.CachedMiniLm;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A memory with the real embedder, on a Thursday at noon. */
abstract class RecallFixture {
  static final Instant NOW = Instant.parse("2025-06-12T12:00:00Z");
  static final MemoryScope ANN = MemoryScope.user("ann");
  static final MemoryScope TODAY = ANN.conversation("today");
  static final Embedder MODEL = CachedMiniLm.INSTANCE;

  final Engram memory = builder().build();
  private int conversations;

  static EngramBuilder builder() {
    return Engram.builder().inMemory().embedder(MODEL).clock(Clock.fixed(NOW, ZoneOffset.UTC));
  }

  static EpisodeDraft said(int daysAgo, String text) {
    return EpisodeDraft.user(text).time(NOW.minus(Duration.ofDays(daysAgo)));
  }

  @AfterEach
  void close() {
    memory.close();
  }

  /** Records a conversation of one turn. */
  void chat(EpisodeDraft message, String answer) {
    memory.record(
        ANN.conversation("c" + conversations++),
        message,
        EpisodeDraft.assistant(answer).time(message.time().orElse(NOW)));
  }

  void chatAboutOtherThings() {
    chat(said(40, "How long should I boil an egg?"), "About seven minutes for a firm white.");
    chat(said(33, "Write a haiku about rain."), "Grey threads on the glass, the gutter sings.");
    chat(said(15, "My knee hurts after long runs."), "Shorten your stride and rest for a week.");
    chat(said(6, "Which train goes to the airport?"), "The S3, every twenty minutes.");
    chat(said(1, "The tomatoes on my balcony have yellow leaves."), "Water them less often.");
  }

  Recollection recall(String text) {
    return recall(TODAY, Query.of(text));
  }

  Recollection recall(MemoryScope scope, Query query) {
    memory.flush();
    return memory.recall(scope, query.uncounted());
  }

  static List<String> texts(Recollection found) {
    return found.episodes().stream().map(EpisodicEntry::text).toList();
  }

  static List<String> usersTexts(Recollection found) {
    return found.episodes().stream()
        .filter(episode -> episode.role() == Role.USER)
        .map(EpisodicEntry::text)
        .toList();
  }
}

package dev.engram4j.internal.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.Scorer;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.store.format.Episode;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A query with every default resolved.
 *
 * @param scope who asks, and in which conversation and topic
 * @param text the part of the message that is searched for; see {@link Focus}
 * @param vectors the text's vectors, unless it is blank or there is no embedder
 * @param previousTurn the scope's conversation's last user message and its answer, oldest first, as
 *     context for a short follow-up
 * @param asksForOverview whether the caller wants an overview, whatever the text
 */
public record ResolvedQuery(
    MemoryScope scope,
    String message,
    String text,
    @Nullable Vectors vectors,
    ZonedDateTime now,
    RecallProfile profile,
    Scorer scorer,
    ToIntFunction<String> tokenCounter,
    List<Episode> previousTurn,
    Calibration calibration,
    boolean asksForOverview,
    KeyRules keyRules) {

  /** Describes a short query to a memory that declares no keys. */
  public ResolvedQuery(
      MemoryScope scope,
      String text,
      @Nullable Vectors vectors,
      ZonedDateTime now,
      RecallProfile profile,
      Scorer scorer,
      ToIntFunction<String> tokenCounter,
      List<Episode> previousTurn,
      Calibration calibration,
      boolean asksForOverview) {
    this(
        scope,
        text,
        text,
        vectors,
        now,
        profile,
        scorer,
        tokenCounter,
        previousTurn,
        calibration,
        asksForOverview,
        new KeyRules(List.of()));
  }
}

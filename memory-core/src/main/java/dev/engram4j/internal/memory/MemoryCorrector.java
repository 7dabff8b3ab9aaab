package dev.engram4j.internal.memory;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Episodes;
import dev.engram4j.FactDraft;
import dev.engram4j.Facts;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import java.util.Optional;

/**
 * Corrects a memory by id, for callers that do not know whether it is a fact or an episode.
 *
 * @param source who makes the correction
 * @param origin how a corrected fact is known
 */
public record MemoryCorrector(Engram memory, String source, SemanticFact.Origin origin) {
  /**
   * Replaces a fact's value, or else an episode's text. Returns nothing if the scope sees neither.
   */
  public Optional<MemoryItem> correct(MemoryScope scope, String id, String text) {
    Facts facts = memory.facts(scope);
    Optional<SemanticFact> fact = facts.byId(id);
    if (fact.isPresent()) {
      FactDraft draft = FactDraft.of(fact.get().key(), text).origin(origin).source(source);
      return Optional.of(facts.correct(id, draft));
    }
    Episodes episodes = memory.episodes(scope);
    return episodes
        .byId(id)
        .map(old -> episodes.correct(id, EpisodeDraft.user(text).source(source)));
  }
}

package dev.engram4j.spi;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.SemanticFact;
import java.util.List;

/** Proposes facts from what was said; the library decides. Implementations are thread-safe. */
@FunctionalInterface
public interface FactExtractor {
  /**
   * Returns proposals, or none if the episodes hold no fact. Throwing means that the attempt
   * failed; it is then repeated a few times.
   *
   * @param episodes recent episodes of one owner and agent, in order, with the answers among them
   * @param known current facts that may be related
   */
  List<FactProposal> extract(List<EpisodicEntry> episodes, List<SemanticFact> known);
}

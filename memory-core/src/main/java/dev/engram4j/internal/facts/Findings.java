package dev.engram4j.internal.facts;

import dev.engram4j.FactDraft;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.spi.FactProposal;
import java.util.List;
import java.util.Map;

/**
 * What an extractor has found in a {@link ModelInput}. The notes have no serials yet.
 *
 * @param forget the words that the user has asked to have forgotten, each with its message
 * @param isSound whether every quote was found. If not, what is missing may only have been dropped.
 */
public record Findings(
    List<FactProposal> facts,
    List<Notes> notes,
    List<Map.Entry<Episode, String>> forget,
    boolean isSound) {
  /**
   * Returns whether a change that the rules drew from the batch is to go. One that is confirmed
   * stays, and with it its id. So does an allergy: to lose a true one is worse than to keep a joke.
   */
  public boolean overrules(FactChange drawn) {
    return isSound
        && !(drawn.asserts() && drawn.key().equals("allergy"))
        && facts.stream().noneMatch(found -> confirms(found, drawn));
  }

  private static boolean confirms(FactProposal found, FactChange drawn) {
    FactDraft fact = found.fact();
    return drawn.asserts()
        && found.action() != FactProposal.Action.RETRACT
        && FactKey.of(drawn)
            .withoutAgent()
            .equals(FactKey.of(null, fact.subject().orElse(SemanticFact.USER), fact.key()))
        && FactKey.normal(fact.value()).equals(FactKey.normal(drawn.value()));
  }
}

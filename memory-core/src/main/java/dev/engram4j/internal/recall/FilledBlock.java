package dev.engram4j.internal.recall;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest;
import dev.engram4j.Hit;
import dev.engram4j.Recollection;
import dev.engram4j.SemanticFact;
import java.util.List;
import java.util.Optional;

/**
 * The result of a recall.
 *
 * @param lessons all that were found, shown or not, for errors that recur later in the turn
 */
record FilledBlock(
    List<Hit> hits,
    List<Hit> statements,
    String asPrompt,
    int tokens,
    Lessons lessons,
    Optional<ForgetRequest> forgetRequest)
    implements Recollection {
  @Override
  public List<SemanticFact> facts() {
    return memories(SemanticFact.class);
  }

  @Override
  public List<EpisodicEntry> episodes() {
    return memories(EpisodicEntry.class);
  }

  @Override
  public String toString() {
    return "Recollection[hits=" + hits + ", statements=" + statements + ", tokens=" + tokens + "]";
  }

  private <T> List<T> memories(Class<T> type) {
    return hits.stream().map(Hit::memory).filter(type::isInstance).map(type::cast).toList();
  }
}

package dev.engram4j.internal.recall;

import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Role;
import dev.engram4j.internal.recall.text.Trait;
import dev.engram4j.internal.recall.text.Word;
import dev.engram4j.internal.recall.text.Words;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Recognises an episode that says what another has said: the same words in the same order, apart
 * from case, punctuation, inflection and fillers. Vectors cannot decide this, since "my email is A"
 * is as near to "my email is B" as to its own rewording.
 */
final class Duplicates {
  /** A longer text is a duplicate only of its exact copy, which saves analysing it. */
  private static final int ANALYSED_CHARS = 500;

  private final Set<Gist> seen = new HashSet<>();

  /** Returns whether no episode like this one was offered before. */
  boolean isNew(EpisodicEntry episode) {
    // The same step in another run is another attempt, with an outcome of its own.
    boolean isStep =
        episode.role() == Role.TOOL
            || episode.kind().equals(EpisodeKind.TOOL_CALL)
            || episode.kind().equals(EpisodeKind.OUTCOME);
    Optional<String> run = isStep ? episode.scope().conversation() : Optional.empty();
    return seen.add(new Gist(episode.role(), episode.speaker(), run, wording(episode.text())));
  }

  private static Object wording(String text) {
    if (text.length() > ANALYSED_CHARS) {
      return text;
    }
    List<Long> terms =
        Words.of(text).stream().filter(word -> !word.is(Trait.FILLER)).map(Word::term).toList();
    return terms.isEmpty() ? text : terms;
  }

  private record Gist(Role role, Optional<String> speaker, Optional<String> run, Object wording) {}
}

package dev.engram4j.internal.recall;

import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Role;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Recognises an episode that says what another has said: the same words in the same order, apart
 * from case, punctuation, inflection and fillers. Symbols such as those of "C++" and "-18" count as
 * words. Vectors cannot decide this, since "my email is A" is as near to "my email is B" as to its
 * own rewording.
 */
final class Duplicates {
  private final Set<Wording> seen = new HashSet<>();

  /** Returns whether no episode like this one was offered before. */
  boolean isNew(BlockEntry line) {
    EpisodicEntry episode = (EpisodicEntry) line.memory();
    // The same step in another run is another attempt, with an outcome of its own.
    boolean isStep =
        episode.role() == Role.TOOL
            || episode.kind().equals(EpisodeKind.TOOL_CALL)
            || episode.kind().equals(EpisodeKind.OUTCOME);
    Optional<String> run = isStep ? episode.scope().conversation() : Optional.empty();
    Object wording = line.wording() == 0 ? episode.text() : line.wording();
    return seen.add(new Wording(episode.role(), episode.speaker(), run, wording));
  }

  private record Wording(
      Role role, Optional<String> speaker, Optional<String> run, Object wording) {}
}

package dev.engram4j.internal.recall;

import dev.engram4j.Role;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.text.Entities;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.HashMap;
import java.util.Map;

/** Finds the episodes that name the same person, project or thing as one of the best matches. */
final class NameLinks {
  private static final int LEADERS = 3;

  /** A name in more episodes than this links nothing in particular. */
  private static final int MOST_EPISODES = 50;

  private final Map<Integer, Double> strengths = new HashMap<>();

  NameLinks(EpisodeTable table, int[] shortlist) {
    for (int rank = 0; rank < Math.min(LEADERS, shortlist.length); rank++) {
      String opening = Vectors.partToEmbed(Role.ASSISTANT, table.episode(shortlist[rank]).text());
      for (Word word : Words.of(String.join(" ", Entities.namesIn(opening)))) {
        if (table.speakerNamed(word.term()) == 0) {
          link(table.postings.of(word.term()), shortlist[rank]);
        }
      }
    }
  }

  /** Returns from 0 to 1: 1 if only this episode and one of the best matches hold a name. */
  double strength(int doc) {
    return strengths.getOrDefault(doc, 0.0);
  }

  private void link(int[] postings, int leader) {
    for (int i = 1; i <= postings[0] && postings[0] <= MOST_EPISODES; i++) {
      if (Postings.doc(postings[i]) != leader) {
        strengths.merge(Postings.doc(postings[i]), Math.sqrt(2.0 / (postings[0] + 1)), Math::max);
      }
    }
  }
}

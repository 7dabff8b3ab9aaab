package dev.engram4j.internal.extract;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.FactProposal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Draws facts from English first-person statements, with no model. So far it knows allergies. */
public final class LocalExtractor implements FactExtractor {
  private static final Pattern ALLERGY = Pattern.compile("I(?:'m| am) allergic to (\\w{1,40})");

  @Override
  public List<FactProposal> extract(List<EpisodicEntry> episodes, List<SemanticFact> known) {
    List<FactProposal> proposals = new ArrayList<>();
    for (EpisodicEntry episode : episodes) {
      Matcher allergy = ALLERGY.matcher(episode.text());
      if (episode.role() == Role.USER && allergy.lookingAt()) {
        FactDraft fact =
            FactDraft.of("allergy", allergy.group(1))
                .text("The user is allergic to " + allergy.group(1) + ".")
                .importance(1)
                .pinned()
                .episodeIds(List.of(episode.id()));
        proposals.add(FactProposal.of(FactProposal.Action.ADD, fact));
      }
    }
    return proposals;
  }
}

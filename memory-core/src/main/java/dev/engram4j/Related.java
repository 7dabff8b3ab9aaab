package dev.engram4j;

import java.util.List;

/** What is linked to a person, project or thing. Only the library implements this interface. */
public interface Related {
  /** Returns the names of the other entities that were reached, nearest first; 20 at most a hop. */
  List<String> entities();

  /** Returns up to 50 current facts that name the entity or one a hop away, nearest first. */
  List<SemanticFact> facts();

  /** Returns up to 50 episodes that name the entity or one a hop away, nearest first. */
  List<EpisodicEntry> episodes();
}

package dev.engram4j;

import java.util.List;

/** What is linked to a person, project or thing. Only the library implements this interface. */
public interface Related {
  /** Returns the names of the other entities that were reached, nearest first. */
  List<String> entities();

  /** Returns the current facts that name any entity on the way, nearest first. */
  List<SemanticFact> facts();

  /** Returns the episodes that name any entity on the way, nearest first. */
  List<EpisodicEntry> episodes();
}

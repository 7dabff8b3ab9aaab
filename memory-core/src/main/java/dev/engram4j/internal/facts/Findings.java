package dev.engram4j.internal.facts;

import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.spi.FactProposal;
import java.util.List;

/**
 * What an extractor has found in a {@link ModelInput}. The notes have no serials yet.
 *
 * @param isSound whether every quote was found. If not, what is missing may only have been dropped.
 */
public record Findings(List<FactProposal> facts, List<Notes> notes, boolean isSound) {}

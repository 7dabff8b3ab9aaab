package dev.engram4j.internal.facts;

import java.util.List;
import java.util.Map;

/**
 * A reader's facts at a moment. Nobody may change its collections.
 *
 * @param current those that hold
 * @param endings those that have ended, by the id of each episode behind them
 */
public record VisibleFacts(List<Fact> current, Map<String, List<Fact>> endings) {}

package dev.engram4j.internal.embed;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What a sentence or a message tells, as probabilities. Immutable. */
@SuppressWarnings("EnumOrdinal") // The order is that of the fitted model's labels.
public final class Gist {
  /** The fitted model's labels: the areas, and then the marks. */
  static final List<Enum<?>> LABELS =
      Stream.<Enum<?>>concat(Area.ALL.stream(), Arrays.stream(Mark.values())).toList();

  private static final int AREAS = Area.ALL.size();

  private final float[] probabilities;

  Gist(float[] probabilities) {
    this.probabilities = probabilities;
  }

  /** Returns the probability that it has a mark. */
  public float is(Mark mark) {
    return probabilities[AREAS + mark.ordinal()];
  }

  /** Returns the probability that it is about an area. */
  public float in(Area area) {
    return probabilities[area.ordinal()];
  }

  /** Returns the gist of this text together with another, which is about all that either is. */
  public Gist with(Gist other) {
    float[] higher = probabilities.clone();
    for (int label = 0; label < higher.length; label++) {
      higher[label] = Math.max(higher[label], other.probabilities[label]);
    }
    return new Gist(higher);
  }

  /** Returns the gist of this text once it is known whether it has a mark. */
  public Gist with(Mark mark, boolean has) {
    float[] known = probabilities.clone();
    known[AREAS + mark.ordinal()] = has ? 1 : 0;
    return new Gist(known);
  }

  /** Returns its likeliest area. */
  public Area mainArea() {
    int main = 0;
    for (int area = 1; area < AREAS; area++) {
      main = probabilities[area] > probabilities[main] ? area : main;
    }
    return Area.ALL.get(main);
  }

  /** Returns the probability that it shares one of some areas with another text. */
  public float shares(Gist other, List<Area> areas) {
    float most = 0;
    for (int i = 0; i < areas.size(); i++) {
      most = Math.max(most, in(areas.get(i)) * other.in(areas.get(i)));
    }
    return most;
  }
}

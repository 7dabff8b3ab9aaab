package com.example.agent;

import dev.langchain4j.agent.tool.Tool;
import java.util.List;
import java.util.function.Consumer;

/** A make-believe cloud whose first region is full, which only an attempt reveals. */
final class Cloud {
  private static final List<String> REGIONS = List.of("eu-west", "eu-north");

  private final Consumer<String> log;

  Cloud(Consumer<String> log) {
    this.log = log;
  }

  @Tool("Lists the regions, in order of preference")
  String regions() {
    return String.join(", ", REGIONS);
  }

  @Tool("Deploys a service to a region")
  String deploy(String service, String region) {
    log.accept("-> deploy " + service + " to " + region);
    if (!REGIONS.contains(region)) {
      throw new IllegalArgumentException("There is no region " + region + ".");
    }
    if (region.equals(REGIONS.get(0))) {
      throw new IllegalStateException("The CPU quota of " + region + " is used up.");
    }
    return service + " is live in " + region + ".";
  }
}

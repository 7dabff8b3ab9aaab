package dev.engram4j.internal.chat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.spi.tool.ToolParameter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of one call. Models quote numbers and leave strings unquoted, so any scalar that
 * reads as the right type is accepted. Each refusal says what to send instead.
 */
record Arguments(JsonNode values) {
  private static final ObjectReader JSON =
      new ObjectMapper().reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final int NAME_CHARS = 60;

  static Arguments parse(@Nullable String json, List<ToolParameter> parameters) {
    List<String> names = parameters.stream().map(ToolParameter::name).toList();
    String advice = " This tool takes a JSON object with: " + String.join(", ", names) + ".";
    JsonNode values;
    try {
      values =
          JSON.readTree(
              json == null || json.isBlank()
                  ? "{}"
                  : Limits.text("call", json, Limits.CHARS_PER_WRITE));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("The arguments are not valid JSON." + advice, e);
    }
    if (!values.isObject() && !values.isNull()) {
      throw new IllegalArgumentException("The arguments are not an object." + advice);
    }
    for (Map.Entry<String, JsonNode> argument : values.properties()) {
      String name = Quoting.quote(Clip.ends(argument.getKey(), NAME_CHARS));
      if (!names.contains(argument.getKey())) {
        throw new IllegalArgumentException("There is no argument " + name + "." + advice);
      }
      if (argument.getValue().isContainerNode()) {
        throw new IllegalArgumentException(name + " takes one value, not a list or an object.");
      }
    }
    return new Arguments(values);
  }

  String text(String name) {
    return optionalText(name)
        .orElseThrow(
            () -> new IllegalArgumentException(Quoting.quote(name) + " is missing or blank."));
  }

  Optional<String> optionalText(String name) {
    return Optional.of(values.path(name).asText("")).filter(text -> !text.isBlank());
  }

  int number(String name, int fallback, int max) {
    int number = optionalText(name).isEmpty() ? fallback : values.path(name).asInt(0);
    if (number < 1 || number > max || values.path(name).asDouble(0) > max) {
      throw new IllegalArgumentException(
          Quoting.quote(name) + " must be a whole number from 1 to " + max + ".");
    }
    return number;
  }

  boolean flag(String name) {
    String value = optionalText(name).orElse("false");
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException(Quoting.quote(name) + " must be true or false.");
    }
    return Boolean.parseBoolean(value);
  }
}

package dev.joingate.admin;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;

/** The one JSON dialect of everything that joingate prints. */
public final class Json {
  public static final Gson PRETTY =
      new GsonBuilder().disableHtmlEscaping().serializeNulls().setPrettyPrinting().create();
  public static final Gson LINE = new GsonBuilder().disableHtmlEscaping().create();

  private Json() {}
}

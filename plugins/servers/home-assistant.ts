import type { PluginProfile } from "#plugin-api";

/** The server of Home Assistant's Assist, whose tools depend on the devices of the home. */
export const homeAssistant: PluginProfile = {
  name: "home-assistant",
  match: {
    server: "home-assistant",
    tools: [
      "homeassistant__GetLiveContext(name?, domain?, area?)",
      "intent__HassTurnOn(name?, area?, floor?, domain?, device_class?)",
      "intent__HassTurnOff(name?, area?, floor?, domain?, device_class?)",
      "intent__HassSetPosition(name?, area?, floor?, domain?, device_class?, position)",
      "intent__HassStopMoving(name?, area?, floor?, domain?, device_class?)",
      "llm__GetDateTime()",
      "media_player__HassMediaUnpause(name?, area?, floor?, domain?, device_class?)",
      "media_player__HassMediaPause(name?, area?, floor?, domain?, device_class?)",
      "media_player__HassMediaNext(name?, area?, floor?, domain?, device_class?)",
      "media_player__HassMediaPrevious(name?, area?, floor?, domain?, device_class?)",
      "media_player__HassSetVolume(name?, area?, floor?, domain?, device_class?, volume_level)",
      "media_player__HassMediaPlayerMute(name?, area?, floor?, domain?, device_class?, is_volume_muted?)",
      "media_player__HassMediaPlayerUnmute(name?, area?, floor?, domain?, device_class?, is_volume_muted?)",
      "vacuum__HassVacuumStart(name?, area?, floor?, domain?)",
      "vacuum__HassVacuumReturnToBase(name?, area?, floor?, domain?)",
      "vacuum__HassVacuumCleanArea(area, name?)",
    ],
  },
  readOnly: ["*__GetLiveContext", "*__GetDateTime"],
  tools: {
    "*": { advanced: ["device_class"] },
    "*__GetLiveContext": { description: "Answer a question about the present state of a device. It changes nothing." },
    "*__HassTurnOn": {
      description: "Use it to turn on any device, to open a door, cover or valve, and to lock a lock.",
      examples: [{ name: "Porch Lamp", domain: ["light"] }],
    },
    "*__HassTurnOff": {
      description: "Use it to turn off any device, to close a door, cover or valve, and to unlock a lock.",
      examples: [{ name: "Porch Lamp", domain: ["light"] }],
    },
    "*__HassSetPosition": { description: "Set a cover or valve to a percentage." },
    "*__HassVacuumStart": { description: "Start or turn on a vacuum." },
    "*__HassVacuumReturnToBase": { description: "Stop a vacuum, and send it back to its base." },
  },
  orient: async (server, ctx) => (await import("./home-assistant/orient.ts")).orient(server, ctx),
};

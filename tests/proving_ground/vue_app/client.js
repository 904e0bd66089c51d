import { createApp, createSSRApp } from "vue";
import { createWebHashHistory, createWebHistory } from "vue-router";
import { build } from "./app.js";

const sent = document.getElementById("state");
const state = sent ? { [location.pathname]: JSON.parse(sent.textContent) } : {};
const history = ROUTES === "hash" ? createWebHashHistory() : createWebHistory();
const { app, router } = build(sent ? createSSRApp : createApp, history, state);
router.isReady().then(() => app.mount("#app"));

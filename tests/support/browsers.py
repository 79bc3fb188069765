"""Stock Chromium, Firefox and WebKit, for the few tests that run in all three.

Playwright, which the other browser tests use, drives only its own builds of the last two.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.support.wait import WebDriverWait


def installed(*names):
    """Selenium is always given a path, since it would otherwise download a driver."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"needs {names[0]} on PATH")


def chromium_program():
    return os.environ.get("LEDGER_TEST_BROWSER") or installed("chromium")


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = chromium_program()
    options.add_argument("--headless")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download_restrictions": 3})
    return webdriver.Chrome(options, webdriver.ChromeService(installed("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver")))


@contextmanager
def webkit():
    driver = installed("WebKitWebDriver")
    # It has no headless mode. Xvfb finds a free display, and prints its number.
    with subprocess.Popen([installed("Xvfb"), "-displayfd", "1"], stdout=subprocess.PIPE) as screen:
        try:
            env = os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}"}
            with webdriver.WebKitGTK(service=webdriver.WebKitGTKService(driver, env=env)) as opened:
                yield opened
        finally:
            screen.terminate()


BROWSERS = {"chromium": chromium, "firefox": firefox, "webkit": webkit}


def wait_for(browser, condition):
    """The first true value of `condition()`."""
    waiting = WebDriverWait(browser, 120, 0.05, [StaleElementReferenceException])
    return waiting.until(lambda _: condition())


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText.trim())"
    return browser.execute_script(script, selector)

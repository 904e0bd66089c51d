<?php
// Follows the installer's LocalSettings.php.
$wgArticlePath = '/wiki/$1';
$wgUsePathInfo = true;
$wgCacheDirectory = "$wgSQLiteDataDir/cache";
$wgTmpDirectory = $wgSQLiteDataDir;
$wgLocalisationCacheConf = ['class' => LocalisationCache::class, 'store' => 'array', 'storeClass' => false,
    'storeDirectory' => false, 'storeServer' => [], 'forceRecache' => false, 'manualRecache' => false];

// No job runs, so a cached page would keep a red link to one that was made after it.
$wgJobRunRate = 0;
$wgParserCacheType = CACHE_NONE;

// It makes no request of its own and sends no mail.
$wgEnableEmail = false;
$wgPingback = false;
$wgUseInstantCommons = false;

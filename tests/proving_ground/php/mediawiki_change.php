<?php
// Reads {"save": [...], "delete": [...], "main_page": text}, and prints the URLs of the saved pages.
use MediaWiki\MediaWikiServices;
use MediaWiki\Revision\SlotRecord;

require getenv('MW_INSTALL_PATH') . '/maintenance/Maintenance.php';

class ChangePages extends Maintenance
{
    public function execute()
    {
        $change = json_decode(file_get_contents('php://stdin'), true);
        $urls = [];
        $this->getDB(DB_PRIMARY)->query('PRAGMA synchronous = OFF');
        foreach ($change['save'] ?? [] as $article) {
            // An import can be backdated, but only an edit shows in the recent changes.
            if (isset($article['history']) && strtotime($article['published']) < time() - 86400) {
                array_map([$this, 'import'], $article['history']);
            } else {
                $this->edit($article['title'], $article['text'], $article['authors'][0]);
            }
            $urls[] = Title::newFromText($article['title'])->getFullURL();
        }
        foreach ($change['delete'] ?? [] as $article) {
            MediaWikiServices::getInstance()->getDeletePageFactory()
                ->newDeletePage($this->page($article['title']), $this->user('Admin'))->deleteUnsafe('Withdrawn');
        }
        $this->edit('Main Page', $change['main_page'], 'Admin');
        DeferredUpdates::doUpdates();
        echo json_encode($urls);
    }

    private function import(array $old): void
    {
        $revision = new WikiRevision($this->getConfig());
        $revision->setTitle(Title::newFromText($old['title']));
        $revision->setContent(SlotRecord::MAIN, new WikitextContent($old['text']));
        $revision->setUsername($this->user($old['user'])->getName());
        $revision->setTimestamp(strtotime($old['time']));
        MediaWikiServices::getInstance()->getOldRevisionImporter()->import($revision);
    }

    private function edit(string $title, string $text, string $user): void
    {
        $this->page($title)->newPageUpdater($this->user($user))
            ->setContent(SlotRecord::MAIN, new WikitextContent($text))
            ->saveRevision(CommentStoreComment::newUnsavedComment(''));
    }

    private function page(string $title): WikiPage
    {
        return MediaWikiServices::getInstance()->getWikiPageFactory()->newFromTitle(Title::newFromText($title));
    }

    private function user(string $name): User
    {
        $user = User::newFromName($name);
        return $user->isRegistered() ? $user : User::createNew($name);
    }
}

$maintClass = ChangePages::class;
require RUN_MAINTENANCE_IF_MAIN;
